from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("channels", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="telegramconnection",
            name="is_failing",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
