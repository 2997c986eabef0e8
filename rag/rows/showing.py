"""Writing rows out: as a compact table for a model, and as lines for a person."""

from collections.abc import Sequence

from forjbot_core.inference.tokens import estimate_tokens
from rag.models import Table
from rag.readers.tables import CELL_SEPARATOR, labelled
from rag.rows.sets import Row, RowSet

_ROWS_TO_SHARE_A_CELL = 3
_MOST_ENDS = 6


def rows_that_fit(found: RowSet, tokens: int) -> list[Row]:
    """All of them, or else those at each number column's ends and then the first. Never fewer than one."""
    wanted = list({row.id: row for row in (*_ends(found), *found.rows[: max(tokens, 0) // 4])}.values())
    columns = _varying_columns(found.rows) if len(wanted) == len(found.rows) else _varying_columns(wanted)
    tokens -= estimate_tokens(found.table.header) + estimate_tokens(" ".join(wanted[0].cells)) // 2
    kept: set[int] = set()
    for row in wanted:
        tokens -= estimate_tokens(_cells(row, columns)) + 1
        if tokens < 0 and kept:
            break
        kept.add(row.id)
    return [row for row in found.rows if row.id in kept]


def extent(found: RowSet, shown: int, kind: str = "matching") -> str:
    """Whether a model sees the whole set, in words that it can act on."""
    count = len(found.rows)
    if not found.is_complete:
        return f"A part of a table of {found.table.row_count} rows: those nearest to the question."
    if shown == count == found.table.row_count:
        return "The whole table."
    if shown == count:
        return f"The only {kind} row." if count == 1 else f"All {count} {kind} rows."
    names = dict(enumerate(found.table.column_names))
    ranges = [
        f"{names.get(at) or f'Column {at + 1}'}: from {low.cells[at]} to {high.cells[at]}."
        for at, (low, high) in _extremes(found).items()
    ]
    return " ".join([f"Only a part: {shown} of {count} {kind} rows.", *[f"Over all {count}:"] * bool(ranges), *ranges])


def as_table(table: Table, rows: Sequence[Row]) -> str:
    """The header once. What every row says, it says once too."""
    columns, labels = _varying_columns(rows), dict(enumerate(table.labels))
    first = rows[0]
    same = [at for at, cell in enumerate(first.cells) if cell and at not in columns and _is_constant(rows, at)]
    shared = "; ".join(labelled([first.cells[at]], [labels.get(at, "")]) for at in same)
    names = table.column_names
    header = CELL_SEPARATOR.join(names[at] if at < len(names) else "" for at in columns) if any(names) else ""
    return "\n".join(filter(None, [shared and f"In every row: {shared}", header, *(_cells(r, columns) for r in rows)]))


def as_lines(table: Table, rows: Sequence[Row]) -> list[str]:
    """Each thing's name, then its other cells under their labels. A long list leaves out what all its rows say."""
    columns = _varying_columns(rows)
    return [_as_line(table, row, columns) for row in rows]


def _as_line(table: Table, row: Row, columns: list[int]) -> str:
    names = table.labels if len(table.labels) <= len(row.cells) else []
    worded = [at for at, cell in enumerate(row.cells) if cell and row.numbers[at] is None]
    opens_with_a_code = not worded or worded[0] > 0 or (" " not in row.cells[0] and not row.cells[0].isalpha())
    leading = worded[: 3 if opens_with_a_code else 1]  # after a code may come a category, and then the name
    lead = max(leading, key=lambda at: len(row.cells[at]), default=None)
    if lead is None or not any(names):
        return ": ".join(filter(None, [row.category, labelled(row.cells, names)]))
    name = row.cells[lead]
    shown = [at for at in columns if at != lead and not (at in worded and _within(row.cells[at], name))]
    rest = [cell if at in shown else "" for at, cell in enumerate(row.cells)]
    if row.category and row.category not in row.cells:
        name = f"{row.category}: {name}"
    return " — ".join(filter(None, [name, labelled(rest, names, "; ")]))


def row_numbers(rows: Sequence[Row]) -> str:
    """Such as "4–7, 12", as a spreadsheet program counts them."""
    runs: list[list[int]] = []
    for number in sorted({row.number for row in rows if row.number}):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join("–".join(map(str, run)) for run in runs)


def _extremes(found: RowSet) -> dict[int, tuple[Row, Row]]:
    table, ends = found.table, {}
    for at in sorted(table.number_columns, key=lambda at: at != table.price_column)[:_MOST_ENDS]:
        if numbered := [(row.numbers[at], row.id, row) for row in found.rows if row.numbers[at] is not None]:
            ends[at] = min(numbered)[-1], max(numbered)[-1]
    return ends


def _ends(found: RowSet) -> list[Row]:
    return [row for pair in _extremes(found).values() for row in pair]


def _varying_columns(rows: Sequence[Row]) -> list[int]:
    """Not those that are the same in every row, or that only repeat a part of another cell, as a brand does."""
    every = list(range(max(len(row.cells) for row in rows)))
    if len(rows) < _ROWS_TO_SHARE_A_CELL:
        return every
    worded = [at for at in every if all(row.numbers[at] is None for row in rows)]
    dropped = {at for at in worded if _is_constant(rows, at)}
    for at in worded:
        others = [other for other in worded if other != at and other not in dropped]
        if any(all(_within(_cell(row, at), _cell(row, other)) for row in rows) for other in others):
            dropped.add(at)
    return [at for at in every if at not in dropped] or every


def _is_constant(rows: Sequence[Row], at: int) -> bool:
    return len({_cell(row, at) for row in rows}) == 1


def _within(cell: str, other: str) -> bool:
    return len(cell) > 2 and f" {cell} " in f" {other} "


def _cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _cells(row: Row, columns: list[int]) -> str:
    line = CELL_SEPARATOR.join(_cell(row, at) for at in columns)
    notes = [row.category * (row.category not in row.cells), f"figure image_id={row.image_id}" * bool(row.image_id)]
    return " ".join([line, *(f"({note})" for note in notes if note)])
