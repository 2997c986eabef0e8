import io

import docx
import pytest
from reportlab.platypus import Table

from rag.readers.blocks import ReadError
from tests.rag.samples import (
    covering,
    drawn_pdf,
    flowed_pdf,
    font_name,
    lines,
    passage_with,
    rows_of,
    saved,
    scan_of,
    text_of,
)

SLIP = (420, 200)
RUSSIAN = "Гарантия на погружной насос составляет два года."
PORTUGUESE = "A manutenção da válvula é gratuita após a instalação."


def slip(*texts):
    return scan_of(drawn_pdf(lines(*texts, x=30, y=150), size=SLIP))


def typed_page_then_scan():
    return drawn_pdf(lines("Delivery takes three days.", y=150), covering(slip(RUSSIAN), typed="2"), size=SLIP)


def test_a_scanned_page_among_typed_ones_is_read_and_cited(read, tesseract):
    parsed = read("a.pdf", typed_page_then_scan(), "ru")
    assert (passage_with(parsed, "Delivery").page, passage_with(parsed, RUSSIAN).page) == (1, 2)
    assert (parsed.warnings, parsed.figures) == ([], [])


def test_without_tesseract_the_unread_pages_and_the_cure_are_named(read):
    parsed = read("a.pdf", typed_page_then_scan())
    assert text_of(parsed) == "Delivery takes three days."
    assert "1 of 2 pages unread (page 2)" in parsed.warnings[0] and "apt install tesseract-ocr" in parsed.warnings[0]


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_without_tesseract_a_file_that_is_all_scan_is_refused(read, name):
    content = (
        drawn_pdf(covering(slip(RUSSIAN), typed="1"), size=SLIP) if name == "scan.pdf" else saved(slip(RUSSIAN), "PNG")
    )
    with pytest.raises(ReadError, match="Install Tesseract"):
        read(name, content)


def test_a_crooked_upside_down_photo_is_read(read, tesseract):
    image = slip(
        PORTUGUESE, "O prazo de entrega é de cinco dias úteis.", "Guarde a nota fiscal durante toda a garantia."
    )
    parsed = read("nota.jpg", saved(image.rotate(182, fillcolor="white"), "JPEG"), "pt")
    assert passage_with(parsed, PORTUGUESE).figure == parsed.figures[0].file


def test_a_scanned_table_keeps_its_rows_under_their_headers(read, tesseract):
    cells = [["Товар", "Остаток", "Цена"], ["Насос садовый", "12", "4500"], ["Кран шаровой", "35", "700"]]
    table = Table(cells, style=[("FONT", (0, 0), (-1, -1), font_name()), ("GRID", (0, 0), (-1, -1), 0.7, "black")])
    image = scan_of(flowed_pdf(table)).crop((300, 100, 1400, 600)).rotate(1, fillcolor="white")
    parsed = read("a.pdf", drawn_pdf(covering(image), size=(396, 180)), "ru")
    assert rows_of(parsed) == [f"Товар: {a} | Остаток: {b} | Цена: {c}" for a, b, c in cells[1:]]


def test_a_figure_is_searchable_by_the_words_inside_it(read, tesseract):
    document = docx.Document()
    document.add_picture(io.BytesIO(saved(slip("Pressure relief valve"), "PNG")))
    assert passage_with(read("a.docx", saved(document)), "Pressure relief valve").kind == "image"
