"""Reads a PDF page by page, and decides for each page whether it needs OCR."""

import math

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.readers import limits, ocr
from rag.readers.blocks import Figure, ReadError, Reading, listed
from rag.readers.captions import caption_kind
from rag.readers.layout import flow, labels, ruled
from rag.readers.layout.geometry import Span
from rag.readers.layout.page import arrange
from rag.readers.pdf.graphics import read_graphics
from rag.readers.pdf.regions import FigureCutter, render
from rag.readers.pdf.strikes import mark_struck_words
from rag.readers.pdf.text import Frame, PageText, is_garbled
from rag.readers.scans import read_scan

_OCR_SCALE = 300 / 72
_OCR_PIXELS = 16_000_000
_WHOLE_PAGE = 0.6  # the share of it that a scan covers at least
_STAMP_CHARS = 300  # a scan may carry a typed page number, a header or a signature stamp


def read(reading: Reading) -> None:
    document = _open(reading)
    try:
        reading.pages = len(document)
        limits.check_pages(reading.pages)
        reader = _PageReader(reading)
        pages = []
        for index in range(reading.pages):
            reading.progress(index, reading.pages)
            try:
                page = _load_page(document, index)
            except pdfium.PdfiumError:
                reading.warn(f"Page {index + 1} is corrupt and was left out.")
                continue
            pages.append(reader.read(page, index + 1))
            page.close()
    finally:
        document.close()
    if reader.unread:
        cure = (
            "OCR found no legible text there."
            if ocr.available()
            else f"They are scans and need OCR. {ocr.INSTALL_HINT}"
        )
        numbers = listed([str(number) for number in reader.unread], 40)
        reading.warn(f"{len(reader.unread)} of {reading.pages} pages unread (page {numbers}). {cure}")
        if len(reader.unread) == len(pages) and sum(len(p.text) for page in pages for p in page.pieces) < 40 * len(
            pages
        ):
            raise ReadError(f"No text was found. {reading.warnings[-1]}")
    reading.blocks += flow.into_blocks(pages)


def _open(reading: Reading) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(reading.path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ReadError("The PDF is encrypted with a password. Save a copy without the password.") from error
        raise ReadError("The PDF is corrupt or incomplete, and cannot be opened.") from error
    document.init_forms()
    return document


def _load_page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """What was typed into a form's fields becomes part of the page's text."""
    page = document[index]
    if document.formenv and raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
        page.close()
        return document[index]
    return page


class _PageReader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.unread: list[int] = []
        self.seen_pictures: dict[int, Figure | None] = {}

    def read(self, page: pdfium.PdfPage, number: int) -> flow.Page:
        text = PageText(page)
        frame, garbled = text.frame, is_garbled(text.text)
        spans = [] if garbled else text.spans()
        text.close()
        graphics = read_graphics(page, frame)
        mark_struck_words(spans, graphics.rules)
        cutter = FigureCutter(page, frame, number, self.reading, self.seen_pictures)
        cover = sum(picture.area for picture in graphics.pictures) / max(frame.width * frame.height, 1)
        if garbled or _looks_scanned(spans, cover, len(graphics.shapes), frame):
            if scan := self._scan(page, frame, number, spans):
                # A picture that leaves much of the page free may be a diagram with labels.
                scan.pieces += cutter.read_pictures(graphics) if cover < _WHOLE_PAGE and not garbled else []
                return scan
            is_bare = sum(len(span.words) for span in spans) < 4
            if (is_bare or not ocr.available()) and (garbled or not _is_blank(page)):
                self.unread.append(number)
            if cover > _WHOLE_PAGE and not ocr.available():
                graphics.pictures = []
        spans = ruled.take_tables(flow.without_page_number(spans, frame.height, number), graphics.rules, number)
        pieces = arrange(cutter.take_figures(spans, graphics), number)
        labels.link_rows(pieces)
        return flow.Page(number, frame.height, cutter.add_table_pictures(pieces))

    def _scan(self, page: pdfium.PdfPage, frame: Frame, number: int, typed: list[Span]) -> flow.Page | None:
        """None if OCR finds little beyond the typed text: then the page is a photo or a cover."""
        scale = min(_OCR_SCALE, math.sqrt(_OCR_PIXELS / max(frame.width * frame.height, 1)))
        return read_scan(render(page, scale), self.reading, number, typed, scale) if ocr.available() else None


def _looks_scanned(spans: list[Span], cover: float, shapes: int, frame: Frame) -> bool:
    if not cover and shapes < 30:
        return False
    body = [span.text for span in spans if flow.MARGIN < span.middle / frame.height < 1 - flow.MARGIN]
    letters = sum(map(len, body))
    if letters < 8 and (cover > 0.08 or shapes >= 30):  # many shapes and no text: letters turned into outlines
        return True
    is_little = letters < (_STAMP_CHARS if cover > _WHOLE_PAGE else 25 if cover > 0.2 else 0)
    return is_little and not any(map(caption_kind, body))


def _is_blank(page: pdfium.PdfPage) -> bool:
    shades = render(page, 0.5).convert("L").histogram()
    return sum(shades[:200]) < 0.001 * sum(shades)
