from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("checks", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="run",
            name="click",
        ),
    ]
