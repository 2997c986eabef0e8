from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("knowledge", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="suggestion",
            name="action",
            field=models.CharField(
                choices=[("add", "New record"), ("edit", "Change to a record"), ("retire", "Retirement of a record")],
                db_default="add",
                default="add",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="suggestion",
            name="record_fingerprint",
            field=models.CharField(db_default="", default="", editable=False, max_length=64),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "awaiting review"),
                    ("writing", "approved, being written"),
                    ("approved", "approved"),
                    ("rejected", "rejected"),
                    ("withdrawn", "approved, and later retired"),
                ],
                db_index=True,
                default="pending",
                max_length=10,
                verbose_name="status",
            ),
        ),
    ]
