"""Excel workbooks, streamed. openpyxl's streaming mode hides merged cells, hidden columns and unsaved formulas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, range_boundaries

from rag.readers.blocks import Block, Paragraph, Reading
from rag.readers.office.drawing import picture_figure, shape_text
from rag.readers.office.number_formats import LOCALE_FORMATS, show_number
from rag.readers.office.sheets import Sheet, add_sheet, column_name, report_hidden_sheet
from rag.readers.package import SAFE_XML, Element, Package, Part, attribute, find, is_on, tag, value_at

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass
class _Workbook:
    strings: list[str]
    formats: list[str]
    since_1904: bool
    recalculates: bool  # written by a program that computes no formulas


def read(reading: Reading) -> None:
    book = Package(reading.path).main_part()
    assert book is not None
    workbook = _Workbook(
        strings=[_rich_text(item) for part in book.related("sharedStrings") for item in _stream(part, "si")],
        formats=[code for part in book.related("styles") for code in _formats(part.xml)],
        since_1904=is_on(value_at(book.xml, "workbookPr", "date1904")),
        recalculates=is_on(value_at(book.xml, "calcPr", "fullCalcOnLoad")),
    )
    for entry in book.xml.iterfind("{*}sheets/{*}sheet"):
        name, part = entry.get("name", ""), book.link(attribute(entry, "id"))
        if entry.get("state", "visible") != "visible":
            report_hidden_sheet(name, reading)
        elif part is None:
            reading.warn(f"The sheet “{name}” is missing from the file, which is damaged.")
        else:
            sheet = _SheetReader(name, workbook, reading).read(part)
            drawn = [block for drawing in part.related("drawing") for block in _drawn(drawing, sheet, reading)]
            add_sheet(sheet, reading)
            reading.blocks += drawn


def _stream(part: Part, *tags: str) -> Iterator[Element]:
    with part.package.open(part.name) as source:
        for _, element in etree.iterparse(source, tag=[f"{{*}}{name}" for name in tags], **SAFE_XML):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _rich_text(item: Element) -> str:
    return _unescape("".join(t.text or "" for t in item.iter("{*}t") if not t.getparent().tag.endswith("rPh")))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _formats(styles: Element) -> list[str]:
    own = {
        int(entry.get("numFmtId", 0)): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = BUILTIN_FORMATS | LOCALE_FORMATS | own
    return [codes.get(int(style.get("numFmtId", 0)), "General") for style in styles.iterfind("{*}cellXfs/{*}xf")]


class _SheetReader:
    def __init__(self, name: str, workbook: _Workbook, reading: Reading) -> None:
        self.sheet, self.workbook, self.reading = Sheet(name), workbook, reading
        self.formulas: list[tuple[int, int, str]] = []

    def read(self, part: Part) -> Sheet:
        sheet, row = self.sheet, -1
        for element in _stream(part, "row", "col", "mergeCell", "autoFilter"):
            kind = tag(element)
            if kind == "row":
                row = int(element.get("r") or row + 2) - 1
                self._row(element, row)
            elif kind == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                sheet.merges.append((top - 1, bottom - 1, left - 1, right - 1))
            elif kind == "autoFilter":
                self._unfilter(element)
            elif is_on(element.get("hidden")) or float(element.get("width", 1)) == 0:
                sheet.hidden_columns.update(range(int(element.get("min")) - 1, min(int(element.get("max")), 16384)))
        for table in part.related("table"):
            self._unfilter(find(table.xml, "autoFilter"))
        self._drop_uncomputed()
        return sheet

    def _unfilter(self, auto_filter: Element | None) -> None:
        """Rows that a filter happened to hide at the last save are still part of the list."""
        if auto_filter is not None and find(auto_filter, "filterColumn") is not None:
            _, top, _, bottom = range_boundaries(auto_filter.get("ref"))
            self.sheet.hidden_rows = {
                row for row in self.sheet.hidden_rows if not (top or 0) <= row < (bottom or row + 1)
            }

    def _row(self, element: Element, row: int) -> None:
        if row % 5000 == 0:
            self.reading.progress(0, 0)
        # A collapsed group is folded, not secret.
        if is_on(element.get("hidden")) and element.get("outlineLevel", "0") == "0":
            self.sheet.hidden_rows.add(row)
        cells, column = {}, -1
        for cell in element:
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) - 1 if address else column + 1
            if len(cell) and (text := self._cell(cell, row, column)).strip():
                cells[column] = text
        if cells:
            self.sheet.cells[row] = cells

    def _cell(self, cell: Element, row: int, column: int) -> str:
        kind, value, has_formula = cell.get("t", "n"), "", False
        for child in cell:
            if child.tag.endswith("}v"):
                value = child.text or ""
            elif child.tag.endswith("}is"):
                return _rich_text(child)
            has_formula = has_formula or child.tag.endswith("}f")
        if has_formula and (value or kind != "str"):
            self.formulas.append((row, column, value))
        if not value or kind in ("str", "inlineStr", "d"):
            return value.removesuffix("T00:00:00") if kind == "d" else _unescape(value)
        if kind == "s":
            return self.workbook.strings[int(value)]
        if kind == "e":
            self.sheet.errors.append(f"{column_name(column)}{row + 1}")
            return value
        return ("FALSE", "TRUE")[is_on(value)] if kind == "b" else self._number(value, int(cell.get("s") or 0))

    def _number(self, value: str, style: int) -> str:
        code = self.workbook.formats[style] if style < len(self.workbook.formats) else "General"
        try:
            number = float(value)
        except ValueError:
            return value
        if code == "General" and value.isdigit():
            return value
        return show_number(number, code, since_1904=self.workbook.since_1904, language=self.reading.language)

    def _drop_uncomputed(self) -> None:
        """Some writers save 0 for every formula, and leave the computing to Excel."""
        placeholders = self.workbook.recalculates and all(value in ("", "0") for _, _, value in self.formulas)
        for row, column, value in self.formulas:
            if placeholders or not value:
                self.sheet.cells.get(row, {}).pop(column, None)
                if column not in self.sheet.hidden_columns:
                    self.sheet.uncomputed.append(f"{column_name(column)}{row + 1}")


def _drawn(drawing: Part, sheet: Sheet, reading: Reading) -> Iterator[Block]:
    """A product's photo is known by the row that it stands in. A picture above the table is the firm's logo."""
    first_row = min((row for row, cells in sheet.cells.items() if len(cells) > 1), default=0)
    for anchor in drawing.xml:
        row = int(anchor.findtext("{*}from/{*}row") or first_row)
        column = int(anchor.findtext("{*}from/{*}col") or 0)
        if row in sheet.hidden_rows or column in sheet.hidden_columns:
            continue
        yield from (Paragraph(shape_text(shape)) for shape in anchor.iter("{*}sp"))
        for picture in anchor.iter("{*}pic") if row >= first_row else []:
            if figure := picture_figure(picture, drawing, reading):
                figure.nearby = sheet.row_text(row)
                sheet.figures.setdefault(row, figure.file)
                yield figure
