"""Gives each searchable table the trigger that removes deleted rows from the index."""

from typing import Any

from django.apps import apps
from django.db import connections, transaction

UNGUARDED = """
SELECT name FROM unnest(%s::text[]) name
WHERE to_regclass(quote_ident(name)) IS NOT NULL AND to_regproc('search_forget_deleted') IS NOT NULL
  AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = to_regclass(quote_ident(name)) AND tgname = 'search_forget')
"""


def install_triggers(using: str, **_: Any) -> None:
    """Runs after `migrate`, so that a searchable model needs no migration code of its own."""
    keys = {model._meta.db_table: model._meta.pk.column for model in apps.get_models() if hasattr(model, "search_text")}
    connection = connections[using]
    with transaction.atomic(using), connection.cursor() as cursor:
        cursor.execute(UNGUARDED, [list(keys)])
        for (table,) in cursor.fetchall():
            cursor.execute(
                f"CREATE OR REPLACE TRIGGER search_forget AFTER DELETE ON {connection.ops.quote_name(table)} "
                "REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION search_forget_deleted(%s)",
                [keys[table]],
            )
