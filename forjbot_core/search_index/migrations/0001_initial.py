import django.contrib.postgres.fields
import pgvector.django.halfvec
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("forjbot_core", "0001_initial")]  # which installs pgvector

    operations = [
        migrations.CreateModel(
            name="CosineScale",
            fields=[
                ("model", models.TextField(primary_key=True, serialize=False)),
                ("unrelated", models.FloatField()),
                ("related", models.FloatField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("kind", models.TextField()),
                ("scope_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "row_id", "kind", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("row_id", models.BigIntegerField()),
                ("model", models.TextField(db_collation="C")),
                ("text_hash", models.UUIDField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["scope_id", "kind", "text_hash"], name="search_embedding_text")],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("scope_id", models.BigIntegerField()),
                ("row_id", models.BigIntegerField()),
                ("segment_id", models.BigIntegerField(db_index=True)),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(db_collation="C"), size=None),
                ),
                ("word_count", models.IntegerField()),
                ("digest", models.UUIDField()),
                ("vector_model", models.TextField(db_collation="C")),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["scope_id", "kind", "vector_model"], name="search_entry_scope"),
                    models.Index(fields=["vector_model"], name="search_entry_model"),
                ],
                "constraints": [models.UniqueConstraint(fields=("row_id", "kind"), name="search_entry_row")],
            },
        ),
        migrations.CreateModel(
            name="PostingList",
            fields=[
                ("kind", models.TextField()),
                ("scope_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "segment_id", "term", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("segment_id", models.BigIntegerField()),
                ("term", models.TextField(db_collation="C")),
                ("postings", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["scope_id", "term", "kind"], name="search_postinglist_term")],
            },
        ),
        migrations.CreateModel(
            name="QueuedUpkeep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("scope_id", models.BigIntegerField()),
                ("queued_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["kind", "scope_id"], name="search_queuedupkeep_scope")],
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("scope_id", models.BigIntegerField()),
                ("row_count", models.IntegerField()),
                ("word_count", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["kind", "scope_id"], name="search_segment_scope")],
            },
        ),
    ]
