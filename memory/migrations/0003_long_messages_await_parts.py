from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memory", "0002_unsure_facts_and_parts")]

    operations = [
        migrations.RunSQL(
            "UPDATE memory_message SET awaits_parts = true WHERE octet_length(text) > 1200 AND length(text) > 1200",
            migrations.RunSQL.noop,
        )
    ]
