import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Now


def mark_documents_with_tables(apps, schema_editor):
    documents = apps.get_model("rag", "Document").objects
    documents.filter(chunks__kind="table").update(rows_due_at=Now())


class Migration(migrations.Migration):
    dependencies = [
        ("forjbot_core", "0002_provider_added_by"),
        ("rag", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="chunk",
            name="has_rows",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="rows_due_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.CreateModel(
            name="DocumentWords",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entries", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="words", to="rag.document"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField(blank=True)),
                (
                    "labels",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("header_line", models.TextField(blank=True)),
                (
                    "number_columns",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveSmallIntegerField(), default=list, size=None
                    ),
                ),
                ("price_column", models.PositiveSmallIntegerField(null=True)),
                ("language", models.CharField(blank=True, max_length=2)),
                ("row_count", models.PositiveIntegerField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tables", to="rag.document"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="TableRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField(blank=True)),
                ("category", models.TextField(blank=True)),
                ("cells", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "numbers",
                    django.contrib.postgres.fields.ArrayField(base_field=models.FloatField(null=True), size=None),
                ),
                ("page", models.PositiveIntegerField(null=True)),
                ("number", models.PositiveIntegerField(null=True)),
                (
                    "bot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="forjbot_core.botconfig"
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="rag.documentimage",
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="rag.table"),
                ),
            ],
            options={
                "verbose_name": "table row",
                "verbose_name_plural": "table rows",
                "default_permissions": (),
            },
        ),
        migrations.RunPython(mark_documents_with_tables, migrations.RunPython.noop),
    ]
