import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("forjbot_core", "0006_memory_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="enduser",
            name="username",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=100, verbose_name="user name in the channel"
            ),
        ),
        migrations.AddField(
            model_name="modelprovider",
            name="checked_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="modelprovider",
            name="test_error",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.CreateModel(
            name="TokenUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField()),
                ("tokens", models.PositiveBigIntegerField()),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="forjbot_core.botconfig",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("bot", "since"), name="one_token_use_a_quarter")],
            },
        ),
    ]
