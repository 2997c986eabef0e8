"""Excel 97 to 2003."""

import io

import xlrd

from rag.readers.blocks import ReadError, Reading
from rag.readers.office.number_formats import LOCALE_FORMATS, show_number
from rag.readers.office.sheets import Sheet, add_sheet, column_name, report_hidden_sheet


def read(reading: Reading) -> None:
    book = _open(reading, None)
    if book.codepage is None and book.biff_version < 80:  # old 1C exports do not name their code page
        book = _open(reading, "cp1251" if reading.language == "ru" else "cp1252")
    codes = [
        LOCALE_FORMATS.get(style.format_key)
        or getattr(book.format_map.get(style.format_key), "format_str", None)
        or "General"
        for style in book.xf_list
    ]
    for done, source in enumerate(book.sheets()):
        reading.progress(done, book.nsheets)
        if source.visibility:
            report_hidden_sheet(source.name, reading)
        else:
            add_sheet(_sheet(source, codes, reading), reading)


def _open(reading: Reading, encoding: str | None) -> xlrd.Book:
    try:
        return xlrd.open_workbook(
            reading.path, logfile=io.StringIO(), formatting_info=True, ragged_rows=True, encoding_override=encoding
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise ReadError("The file is encrypted with a password. Save a copy without the password.") from error
        raise


def _sheet(source: xlrd.sheet.Sheet, codes: list[str], reading: Reading) -> Sheet:
    sheet = Sheet(source.name)
    sheet.merges = [(top, bottom - 1, left, right - 1) for top, bottom, left, right in source.merged_cells]
    sheet.hidden_columns = {index for index, column in source.colinfo_map.items() if column.hidden or not column.width}
    sheet.hidden_rows = {index for index, row in source.rowinfo_map.items() if row.hidden and not row.outline_level}
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                since_1904 = bool(source.book.datemode)
                text = show_number(cell.value, codes[cell.xf_index], since_1904=since_1904, language=reading.language)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                text = xlrd.error_text_from_code.get(cell.value, "#N/A")
                sheet.errors.append(f"{column_name(column)}{row + 1}")
            else:
                text = ("FALSE", "TRUE")[bool(cell.value)] if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
            if text.strip():
                sheet.cells.setdefault(row, {})[column] = text
    return sheet
