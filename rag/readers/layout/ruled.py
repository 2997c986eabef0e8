"""Tables whose cells are marked out by lines."""

from bisect import bisect_right
from itertools import pairwise

from rag.readers.blocks import Row, Spanned, Table
from rag.readers.layout.geometry import Box, Span, clusters, edges, into_lines, text_of
from rag.readers.table_headers import is_number

TOLERANCE = 3.0
Cell = tuple[int, int]


def take_tables(spans: list[Span], rules: list[Box], page: int | None) -> list[Span]:
    """The spans, with those inside each grid replaced by one that holds the table."""
    for grid in clusters(rules, TOLERANCE):
        outline = Box(*edges(grid))
        inside = [span for span in spans if not span.block and outline.holds(span)] if len(grid) > 3 else []
        inside = _without_watermark(inside)
        # Two labels are a row only under one rule; otherwise they are a diagram's boxes.
        is_boxed = any(rule.width > 0.95 * outline.width for rule in grid)
        if len(inside) >= (2 if is_boxed else 3) and (rows := _read_grid(grid, outline, inside, page)):
            taken = set(map(id, inside))
            spans = [span for span in spans if id(span) not in taken]
            spans.append(Span(*edges([outline]), order=inside[0].order, block=Table(rows)))
    return spans


def _without_watermark(spans: list[Span]) -> list[Span]:
    """Turned text may be a header. If it is much larger than the cells' text, it is a stamp across them."""
    largest = max((span.size for span in spans if not span.floats), default=0)
    return [span for span in spans if not (span.floats and span.size > 1.8 * largest > 0)]


def _positions(values: list[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > TOLERANCE + 1:
            kept.append(value)
    return kept


def _slot(positions: list[float], value: float) -> int:
    return min(max(bisect_right(positions, value) - 1, 0), len(positions) - 2)


def _read_grid(rules: list[Box], outline: Box, spans: list[Span], page: int | None) -> list[Row] | None:
    across = [rule for rule in rules if rule.width > rule.height]
    down = [rule for rule in rules if rule.width <= rule.height]
    xs = _positions([outline.x0, outline.x1, *((rule.x0 + rule.x1) / 2 for rule in down)])
    ys = _positions([outline.top, outline.bottom, *(rule.middle for rule in across)])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > 20_000:
        return None
    owners = _merged_cells(xs, ys, across, down)
    contents: dict[Cell, list[Span]] = {}
    for span in spans:
        row = _slot(ys, span.middle)
        parts: dict[Cell, Span] = {}
        for word in span.words:
            owner = owners[row, _slot(xs, (word.x0 + word.x1) / 2)]
            part = parts.setdefault(owner, Span(word.x0, span.top, word.x1, span.bottom, [], span.size))
            part.words.append(word)
            part.x1 = word.x1
        for owner, part in parts.items():
            contents.setdefault(owner, []).append(part)
    filled_rows, filled_columns = ({cell[axis] for cell in contents} for axis in (0, 1))
    if len(filled_columns) < 2 or len(contents) < 0.3 * len(set(owners.values())) or _is_page_frame(contents):
        return None  # a chart's grid, or boxes around ordinary text
    rows: list[Row] = []
    for row in sorted(filled_rows):
        row_owners = [owners[row, column] for column in range(len(xs) - 1)]
        for cells in _unruled_rows([contents.get(owner, []) for owner in row_owners], row, row_owners):
            texts = [text_of(cell) for cell in cells]
            merged = [Spanned(t) if i and row_owners[i] == row_owners[i - 1] else t for i, t in enumerate(texts)]
            rows.append(Row(merged, page, top=ys[row]))
    return rows


def _is_page_frame(contents: dict[Cell, list[Span]]) -> bool:
    sizes = [len(spans) for spans in contents.values()]
    return max(sizes) > 20 and max(sizes) > 0.6 * sum(sizes)


def _merged_cells(xs: list[float], ys: list[float], across: list[Box], down: list[Box]) -> dict[Cell, Cell]:
    """For each cell, the top left cell of those that no line separates it from."""
    x_middles, y_middles = ([(a + b) / 2 for a, b in pairwise(positions)] for positions in (xs, ys))
    left_walls = {
        (row, bisect_right(xs, (rule.x0 + rule.x1) / 2) - 1)
        for rule in down
        for row in range(bisect_right(y_middles, rule.top), bisect_right(y_middles, rule.bottom))
    }
    ceilings = {
        (bisect_right(ys, rule.middle) - 1, column)
        for rule in across
        for column in range(bisect_right(x_middles, rule.x0), bisect_right(x_middles, rule.x1))
    }
    owners: dict[Cell, Cell] = {}
    for row in range(len(y_middles)):
        for column in range(len(x_middles)):
            if column and (row, column) not in left_walls:
                owners[row, column] = owners[row, column - 1]
            elif row and (row, column) not in ceilings:
                owners[row, column] = owners[row - 1, column]
            else:
                owners[row, column] = (row, column)
    return owners


def _unruled_rows(cells: list[list[Span]], row: int, owners: list[Cell]) -> list[list[list[Span]]]:
    """Invoices rule their columns but not their rows: there, each line of a column of numbers starts a row."""
    lines = [into_lines(cell) for cell in cells]
    counts = [len(cell) for cell in lines]
    anchor = next((c for c in lines if len(c) > 1 and all(is_number(text_of(line)) for line in c)), None)
    if anchor is None or any(owner[0] != row for owner in owners) or any(0 < n < len(anchor) for n in counts):
        return [cells]
    tops = [line[0].top for line in anchor[1:]]
    return [[[s for s in cell if bisect_right(tops, s.middle) == n] for cell in cells] for n in range(len(anchor))]
