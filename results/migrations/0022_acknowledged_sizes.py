from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("results", "0021_value_blocks")]

    operations = [
        migrations.AddField(
            model_name="acknowledgement",
            name="sizes",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
