"""Finds the titles, headers and category rows of a grid of cells, and writes each data row as one line."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from rag.readers.blocks import Row, Spanned
from rag.readers.cleaning import clean_line

CELL_SEPARATOR = " | "
_HEADER_SEARCH_ROWS = 30
_NUMBER = re.compile(r"(?:от |до |R\$|US\$|[$€£₽~≈<>(+\-−])*\s?\d[\d\s.,:/'\-–]*(?:[eE][+-]?\d+)?\s?[^\d\s]{0,5}")
_PERIOD = re.compile(r"(?:19|20)\d\d(?: ?г\.?)?|\d{1,4}[./-]\d{1,2}[./-]\d{2,4}")
_CODE = re.compile(r"[^\W\d]{1,5}[-_]?\d{3,}\S*|[^\W\d]{1,5}-\d+\S*")
_NO_NUMBER = re.compile(
    r"[-–—?x]|n/?a|nan|#\S+|нет|да|.*запрос\w*|договорн\w+|под заказ|.*в наличии|бесплатно|звоните|уточняйте"
    r"|yes|no|free|.*on request|tb[ad]|sim|não|grátis|.*consult(?:a|ar|e)",
    re.IGNORECASE,
)
_STOCK_LABEL = re.compile(r".*наличии|под заказ|да|нет|yes|no|free|sim|não|.*consulta|x", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|\S{1,5}\.?|units?|text|date", re.IGNORECASE)


@dataclass
class Line:
    text: str
    page: int | None
    number: int | None


@dataclass
class Section:
    """Rows that share a header and a category, or (with `is_note`) loose text around them."""

    lines: list[Line] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    header_line: str = ""  # for rows that do not carry their own labels
    is_note: bool = False


def interpret(raw_rows: list[Row]) -> list[Section]:
    parts = _split_stacked_tables(_tidy(raw_rows))
    sections: list[Section] = []
    for rows in parts:
        start, end = _find_header(rows)
        notes = [row for row in rows[:start] if any(row.cells)]
        if notes:
            sections.append(_note(notes))
        titles = [_plain(notes[-1])] if notes and len(parts) > 1 and _is_banner(notes[-1]) else []
        sections += _body(rows[start:end], [row for row in rows[end:] if any(row.cells)], titles)
    return sections


def _tidy(rows: list[Row]) -> list[Row]:
    """Cleans the cells, and drops the columns that hold nothing of their own."""
    cleaned = [[type(cell)(clean_line(cell)) for cell in row.cells] for row in rows]
    used = sorted({i for cells in cleaned for i, cell in enumerate(cells) if cell and not isinstance(cell, Spanned)})
    return [
        Row([cells[i] if i < len(cells) else "" for i in used], row.page, row.number, row.is_header)
        for row, cells in zip(rows, cleaned, strict=True)
    ]


def _own(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell and not isinstance(cell, Spanned)]


def _plain(row: Row) -> str:
    return CELL_SEPARATOR.join(_own(row))


def _note(rows: list[Row]) -> Section:
    return Section([Line(_plain(row), row.page, row.number) for row in rows], is_note=True)


def is_number(cell: str) -> bool:
    return len(cell) < 40 and _NUMBER.fullmatch(cell) is not None


def _is_value(cell: str) -> bool:
    return is_number(cell) or (len(cell) < 40 and bool(_NO_NUMBER.fullmatch(cell) or _CODE.fullmatch(cell)))


def _is_banner(row: Row) -> bool:
    own = _own(row)
    return len(own) == 1 and len(row.cells) > 1 and not _is_value(own[0])


def is_labels(row: Row) -> bool:
    """Could name columns: words, with perhaps a run of years, dates or sizes."""
    own = _own(row)
    if (
        len(own) < 2
        or any(len(cell) > 150 for cell in own)
        or sum(any(map(str.isalnum, c)) for c in own) * 2 < len(own)
    ):
        return False
    values = [cell for cell in own[1:] if _is_value(cell) and cell.lower() not in ("no", "x")]
    if is_number(own[0]) and not _PERIOD.fullmatch(own[0]):
        return False
    if not values:
        return not _CODE.fullmatch(own[0])
    if len(values) < 2 or _CODE.fullmatch(own[0]):
        return False
    return all(_PERIOD.fullmatch(cell) for cell in values) or (not row.cells[0] and len(values) == len(own) - 1 > 1)


def _heads(row: Row, below: list[Row]) -> bool:
    """Like `is_labels`, allowing labels that only look like values: `In stock`, `2024`, `from 10 pcs`."""
    own = _own(row)
    if is_labels(row):
        return True
    if len(own) < 2 or not below or max(map(len, own)) > 150 or _is_value(own[0]):
        return False
    return all(
        _differs(cell, [r.cells[i] for r in below if r.cells[i]]) for i, cell in enumerate(row.cells) if _is_value(cell)
    )


def _differs(label: str, column: list[str]) -> bool:
    if _PERIOD.fullmatch(label):
        return not any(map(_PERIOD.fullmatch, column))
    if _NO_NUMBER.fullmatch(label):
        return _STOCK_LABEL.fullmatch(label) is not None and label not in column
    units = [set(filter(str.isalpha, cell)) for cell in (label, *column)]
    return bool(units[0]) and units[0] not in units[1:] and any(map(is_number, column))


def _find_header(rows: list[Row]) -> tuple[int, int]:
    """The range of the header rows; an empty range, at the first data row, if there are none."""
    filled = [i for i, row in enumerate(rows[:500]) if any(row.cells)]
    widths = Counter(width for i in filled if (width := len(_own(rows[i]))) > 1)
    if not widths:
        return 0, 0
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    for i in filled[:_HEADER_SEARCH_ROWS]:
        row, below = rows[i], [rows[j] for j in filled if j > i][:20]
        if row.is_header and below and not (_is_banner(row) and row.cells[0]):
            return i, _header_end(rows, i)
        if len(_own(row)) < 2:
            continue
        covered = sum(map(bool, row.cells))
        if is_labels(row) and below and _tops(row, rows[i + 1], below[1:]):
            return i, _header_end(rows, i)
        is_detail = _own(row)[0].endswith(":") or (
            below and covered * 1.5 <= len(_own(below[0])) and is_labels(below[0])
        )
        if covered < 0.6 * usual or is_detail or _stands_apart(rows, i):
            continue
        if _heads(row, below):
            return i, _header_end(rows, i)
        return (first := _first_data_row(rows, i)), first
    return 0, 0


def _first_data_row(rows: list[Row], wide_row: int) -> int:
    """Without a header, only single cells at the very top are titles."""
    return next(i for i in range(wide_row + 1) if len(_own(rows[i])) > 1)


def _stands_apart(rows: list[Row], i: int) -> bool:
    """Export details above a table: a few rows, then an empty one, then labels over numbers."""
    gap = next((j for j in range(i + 1, min(i + 8, len(rows))) if not any(rows[j].cells)), None)
    after = [row for row in rows[gap : gap + 8] if len(_own(row)) > 1] if gap else []
    if len(after) < 2 or not is_labels(after[0]) or not any(map(is_number, after[1].cells)):
        return False
    return all(len(_own(row)) <= 2 for row in rows[i:gap]) and len(_own(after[0])) >= 2


def _tops(upper: Row, lower: Row, data: list[Row]) -> bool:
    """Whether `upper` names groups of the columns that `lower` names."""
    if len(_own(lower)) < 2 or _own(upper)[0].endswith(":") or not data:
        return False
    pairs = list(zip(upper.cells, lower.cells, strict=True))
    merged = [i for i, (top, bottom) in enumerate(pairs) if isinstance(top, Spanned) and bottom and type(bottom) is str]
    if merged:
        return is_labels(lower) or any(top and top == bottom for top, bottom in pairs)
    if not is_labels(lower) or not any(is_number(cell) for row in data for cell in row.cells):
        return False
    has_gaps = any(bottom and not top for top, bottom in pairs) or len(set(_own(upper))) < len(_own(upper))
    is_key_and_value = len(_own(upper)) == 2 and all(upper.cells[:2]) and all(lower.cells) and len(pairs) > 2
    return has_gaps and not is_key_and_value


def _header_end(rows: list[Row], start: int) -> int:
    end = start + 1
    while end < min(len(rows) - 1, start + 4) and any(rows[end].cells):
        row, data = rows[end], rows[end + 1 : end + 12]
        if not (row.is_header or _tops(rows[end - 1], row, data) or _is_units(row, data)):
            break
        end += 1
    return end


def _is_units(row: Row, data: list[Row]) -> bool:
    numeric = [i for i in range(len(row.cells)) if sum(is_number(r.cells[i]) for r in data) * 2 > len(data)]
    own = _own(row)
    if not any(row.cells[i] for i in numeric) or any(is_number(cell) for cell in own):
        return False
    if (row.cells[0] and any(_NO_NUMBER.fullmatch(row.cells[i]) for i in numeric)) or any(map(_CODE.fullmatch, own)):
        return False
    return all(map(_UNIT.fullmatch, own)) and (len(own) > 1 or not row.cells[0])


def _split_stacked_tables(rows: list[Row]) -> list[list[Row]]:
    """Cuts where a break is followed by new labels over numbers, after rows that held numbers."""
    cuts, break_at, seen_numbers = [0], None, False
    for i, row in enumerate(rows):
        own = _own(row)
        if len(own) < 2:
            break_at = i if break_at is None else break_at
            continue
        if break_at is not None and seen_numbers and _starts_table(rows, i, break_at, cuts[-1]):
            cuts.append(break_at)
            seen_numbers = False
        else:
            seen_numbers = seen_numbers or any(map(is_number, own))
        break_at = None
    return [rows[start:end] for start, end in zip(cuts, [*cuts[1:], len(rows)], strict=True)]


def _starts_table(rows: list[Row], i: int, break_at: int, table_start: int) -> bool:
    row = rows[i]
    first = next((below for below in rows[i + 1 : i + 4] if any(map(is_number, below.cells))), None)
    if first is None or not is_labels(row):
        return False
    top = rows[table_start : min(break_at, table_start + _HEADER_SEARCH_ROWS)]
    start, end = _find_header(top)
    if {cell for header in top[start:end] for cell in header.cells} & set(_own(row)):
        return True
    # A product that lacks its price has an empty cell or a remark in the column of numbers; a header names it.
    over_numbers = [label for label, cell in zip(row.cells[1:], first.cells[1:], strict=True) if is_number(cell)]
    are_names = all(label and label[0].islower() == _own(row)[0][0].islower() for label in over_numbers)
    has_gap = any(not any(between.cells) for between in rows[break_at:i])
    return has_gap and bool(over_numbers) and are_names


def _labels(header: list[Row]) -> list[str]:
    levels = [list(row.cells) for row in header]
    for upper, lower in pairwise(levels):
        if not any(isinstance(cell, Spanned) for cell in upper) and sum(map(bool, upper)) < sum(map(bool, lower)):
            for i in range(1, len(upper)):  # CSV loses merged cells: a group's name stands over its first column
                upper[i] = upper[i] or (upper[i - 1] if lower[i] and lower[i - 1] else "")
    return [
        " ".join(dict.fromkeys(cell for cell in column if cell.strip("-–—"))).rstrip(":")
        for column in zip(*levels, strict=True)
    ]


def _body(header: list[Row], rows: list[Row], titles: list[str]) -> list[Section]:
    if not rows:
        return [_note(header)] if header else []
    labels = _labels(header)
    used = sum(any(row.cells[i] for row in rows[:200]) for i in range(len(rows[0].cells)))
    header_line = ""
    if used <= 2 and not any(row.is_header for row in header):
        # Two columns are as often properties and values, whose first row labels nothing.
        header_line, labels = CELL_SEPARATOR.join(filter(None, labels)), []
    repeats = {tuple(row.cells) for row in header}
    sections = [Section(titles=titles, header_line=header_line)]
    categories: list[str] = []
    banners: list[Row] = []
    for row in rows:
        if tuple(row.cells) in repeats:
            continue
        if _is_banner(row) and len(_plain(row)) <= 120 and (used > 2 or any(type(c) is Spanned for c in row.cells)):
            banners.append(row)
            continue
        if banners:
            if len(banners) > 3:
                sections.append(_note(banners[:-1]))
                banners = banners[-1:]
            categories = categories[: -len(banners)] + [_plain(banner) for banner in banners]
            sections.append(Section(titles=titles + categories, header_line=header_line))
            banners = []
        sections[-1].lines.append(Line(_labelled(row, labels), row.page, row.number))
    sections.append(_note(banners))
    return (
        [section for section in sections if section.lines]
        if any(s.lines for s in sections[:-1])
        else [_note(header + rows)]
    )


def _labelled(row: Row, labels: list[str]) -> str:
    if len(_own(row)) == 1 and any(isinstance(cell, Spanned) for cell in row.cells):
        return _plain(row)
    parts: list[str] = []
    previous_label = ""
    for label, cell in zip_longest(labels, row.cells, fillvalue=""):
        if cell and not (isinstance(cell, Spanned) and label in ("", previous_label)):
            parts.append(f"{label}: {cell}" if label else cell)
        previous_label = label
    return CELL_SEPARATOR.join(parts)
