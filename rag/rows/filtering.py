"""Filtering, sorting and counting a bot's rows, as a model asks for it. Its arguments are only ever values."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet

from forjbot_core.errors import InputError
from forjbot_core.search.text import fold
from rag.models import Table, TableRow
from rag.rows.sets import Row, read_rows

COMPARISONS = {"<": "lt", "<=": "lte", "=": "exact", ">=": "gte", ">": "gt", "contains": "icontains"}


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: str | float


@dataclass(frozen=True)
class Selection:
    table: Table
    count: int
    rows: list[Row]


def select_rows(
    table: Table, ids: Sequence[int] | None, where: Sequence[Condition], sort_by: str, *, descending: bool, limit: int
) -> Selection:
    """Of `ids`, or of the whole table. An InputError says which column the table lacks, and which it has."""
    rows: QuerySet[TableRow] = table.rows.all() if ids is None else table.rows.filter(pk__in=ids)
    for condition in where:
        rows = _filtered(rows, table, condition)
    if (at := _column(table, sort_by) if sort_by else table.price_column) is None:
        rows = rows.order_by("pk")
    else:
        key = F(f"numbers__{at}" if at in table.number_columns else f"cells__{at}")
        rows = rows.order_by(key.desc(nulls_last=True) if descending else key.asc(nulls_last=True), "pk")
    return Selection(table, rows.count(), read_rows(rows[:limit]))


def _filtered(rows: QuerySet[TableRow], table: Table, condition: Condition) -> QuerySet[TableRow]:
    at, lookup, value = _column(table, condition.column), COMPARISONS[condition.comparison], condition.value
    if isinstance(value, float) and lookup != "icontains":
        return rows.filter(**{f"numbers__{at}__{lookup}": value})
    if lookup not in ("exact", "icontains"):
        raise InputError(f"{condition.comparison} compares numbers, and {value!r} is not one.")
    text = f"{value:g}" if isinstance(value, float) else value
    return rows.filter(**{f"cells__{at}__{'iexact' if lookup == 'exact' else lookup}": text})


def _column(table: Table, name: str) -> int:
    """By its label or the start of it: "цена" is "Цена, руб". "price" is the column of prices in any language."""
    wanted, labels = fold(name).lower().strip(), [fold(label).lower() for label in table.column_names]
    if wanted in labels:
        return labels.index(wanted)
    starting = [at for at, label in enumerate(labels) if wanted and label.startswith(wanted)]
    if len(starting) == 1:
        return starting[0]
    if wanted == "price" and table.price_column is not None:
        return table.price_column
    raise InputError(f"The table has no column {name!r}. It has: {table.header or 'no labels'}.")
