"""The one write path of tables and their rows."""

from collections import defaultdict
from collections.abc import Sequence

from forjbot_core.language.detection import language_of
from forjbot_core.language.money import NAMES_A_CURRENCY
from forjbot_core.search import index_rows
from forjbot_core.search.implied import implied_words
from rag.models import Chunk, Document, Table, TableRow
from rag.readers.chunking import Passage
from rag.rows.numbers import column_numbers

_BATCH = 2000
_ROWS_SAMPLED = 20


def replace_rows(document: Document, passages: Sequence[Passage], chunks: Sequence[Chunk]) -> None:
    """`chunks` are the passages as stored. Call it in a transaction, with the document locked."""
    grouped: dict[tuple[str, tuple[str, ...], str], list[TableRow]] = defaultdict(list)
    for passage, chunk in zip(passages, chunks, strict=True):
        if cells := passage.cells:
            grouped[cells["title"], tuple(cells["labels"]), cells["header_line"]] += [
                TableRow(
                    bot_id=document.bot_id,
                    title=cells["title"],
                    category=cells["category"],
                    cells=values,
                    page=chunk.page,
                    number=number,
                    image_id=chunk.image_id,
                )
                for number, values in cells["rows"]
            ]
    outdated = list(document.tables.values_list("pk", flat=True))
    tables = [
        _described(Table(document=document, title=title, labels=list(labels), header_line=header_line), rows)
        for (title, labels, header_line), rows in grouped.items()
    ]
    for table, rows in zip(Table.objects.bulk_create(tables, _BATCH), grouped.values(), strict=True):
        for row in rows:
            row.table = table
    # While the old rows are there, to take over their vectors.
    index_rows(TableRow.objects.bulk_create([row for rows in grouped.values() for row in rows], _BATCH))
    if outdated:
        Table.objects.filter(pk__in=outdated).delete()


def _described(table: Table, rows: list[TableRow]) -> Table:
    """Reads the rows' numbers, and from them which columns hold numbers and prices."""
    width = max(len(row.cells) for row in rows)
    columns = [[row.cells[at] if at < len(row.cells) else "" for row in rows] for at in range(width)]
    numbers = [column_numbers(column) for column in columns]
    for row, values in zip(rows, zip(*numbers, strict=True), strict=True):
        row.numbers = list(values)
    table.number_columns = [
        at for at in range(width) if 2 * sum(value is not None for value in numbers[at]) > sum(map(bool, columns[at]))
    ]
    names = dict(enumerate(table.column_names))
    table.price_column = next((at for at in table.number_columns if _is_price(names.get(at, ""), columns[at])), None)
    table.row_count = len(rows)
    sample = rows[:: max(1, len(rows) // _ROWS_SAMPLED)]
    table.language = language_of(" ".join([table.header, *(row.search_text() for row in sample)]))
    return table


def _is_price(label: str, cells: list[str]) -> bool:
    sample = [cell for cell in cells if cell][:_ROWS_SAMPLED]
    in_cells = 2 * sum(bool(NAMES_A_CURRENCY.search(cell)) for cell in sample) > len(sample)
    return in_cells or bool(NAMES_A_CURRENCY.search(label) or implied_words(label))
