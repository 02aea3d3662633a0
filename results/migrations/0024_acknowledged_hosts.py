from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("results", "0023_acknowledged_lapses")]

    operations = [
        migrations.AddField(
            model_name="acknowledgement",
            name="hosts",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
    ]
