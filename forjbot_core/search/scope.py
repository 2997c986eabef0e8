"""A scope: one owner's rows of one searchable model."""

from typing import Any, NamedTuple

import psycopg
from django.apps import apps
from django.db import connection


class Scope(NamedTuple):
    kind: str
    id: int

    @classmethod
    def of(cls, model: Any, scope_id: int) -> "Scope":
        return cls(model._meta.db_table, int(scope_id))

    @classmethod
    def of_row(cls, row: Any) -> "Scope":
        return cls.of(row, getattr(row, scope_column(row)))

    @property
    def lookup(self) -> dict[str, Any]:
        return {"kind": self.kind, "scope_id": self.id}


def scope_column(model: Any) -> str:
    return str(model._meta.get_field(model.scope_field).attname)


def searchable_models() -> dict[str, Any]:
    """Every searchable model, by kind."""
    return {m._meta.db_table: m for m in apps.get_models() if hasattr(m, "search_text") and not m._meta.proxy}


def run_sql(sql: str, params: Any = None) -> list[Any]:
    """Runs one or several statements, and returns the rows of the last."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.description else []


def read_binary(sql: str, params: Any) -> list[Any]:
    """One statement whose result is large: in the usual text format, bytes travel as hex."""
    with connection.cursor() as cursor:
        cursor.cursor = psycopg.Cursor(connection.connection)
        cursor.cursor.format = psycopg.pq.Format.BINARY
        cursor.execute(sql, params)
        return cursor.fetchall()
