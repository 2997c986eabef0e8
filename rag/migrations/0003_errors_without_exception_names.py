from django.db import migrations

REWORD = """
UPDATE rag_document SET error = 'The file is corrupt and cannot be read. Open it, save a new copy, and upload that.'
WHERE starts_with(error, 'The file is corrupt and cannot be read (')
"""


class Migration(migrations.Migration):
    dependencies = [("rag", "0002_table_rows_and_words")]

    operations = [migrations.RunSQL(REWORD, migrations.RunSQL.noop)]
