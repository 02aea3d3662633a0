from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("results", "0022_acknowledged_sizes")]

    operations = [
        migrations.AddField(
            model_name="acknowledgement",
            name="hosts",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="acknowledgement",
            name="lapse",
            field=models.TextField(blank=True, default=""),
        ),
    ]
