import pytest
from reportlab.platypus import Paragraph, Table

from tests.rag.samples import drawn_pdf, flowed_pdf, font_name, passage_with, rows_of, style

GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
LOOKS = {"grid": [GRID], "level lines": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")], "bare": []}


def table(rows, *commands, **options):
    return Table(rows, style=[("FONT", (0, 0), (-1, -1), font_name()), *commands], **options)


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("look", LOOKS)
def test_rows_keep_their_headers_on_later_pages(read, look, repeated):
    rows = [[f"AB-{n}", f"Насос садовый серии {n}", f"{n * 90},50", f"{n * 100},50"] for n in range(1, 91)]
    prices = table(
        [["Артикул", "Название", "Опт", "Розница"], *rows],
        *LOOKS[look],
        ("ALIGN", (2, 1), (-1, -1), "RIGHT"),
        repeatRows=repeated,
    )
    parsed = read("a.pdf", flowed_pdf(Paragraph("Цены действуют до конца года.", style()), prices))
    assert rows_of(parsed) == [f"Артикул: {a} | Название: {b} | Опт: {c} | Розница: {d}" for a, b, c, d in rows]
    assert passage_with(parsed, "AB-90").page == 3


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("look", LOOKS)
def test_a_cell_that_wraps_stays_in_its_row(read, look, align):
    texts = [
        "Bomba submersível de aço inoxidável para poços profundos e cisternas de grande porte",
        "Torneira",
        "Mangueira reforçada de vinte metros com engate rápido",
        "Filtro",
    ]
    rows = [[f"BM-{n}", text, f"R$ {n}.250,00"] for n, text in enumerate(texts, 1)]
    cells = [["Código", "Descrição", "Preço"], *([a, Paragraph(b, style()), c] for a, b, c in rows)]
    parsed = read(
        "a.pdf", flowed_pdf(table(cells, *LOOKS[look], ("VALIGN", (0, 0), (-1, -1), align), colWidths=[70, 190, 90]))
    )
    assert rows_of(parsed) == [f"Código: {a} | Descrição: {b} | Preço: {c}" for a, b, c in rows]


def test_merged_cells_reach_every_row_and_column_they_cover(read):
    cells = [
        ["Группа", "Товар", "Цена", ""],
        ["", "", "Опт", "Розница"],
        ["Насосы", "Малыш", "900", "1000"],
        ["", "Ручеёк", "", "1300"],
    ]
    spans = [("SPAN", *corners) for corners in (((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 3)))]
    assert rows_of(read("a.pdf", flowed_pdf(table(cells, GRID, *spans)))) == [
        "Группа: Насосы | Товар: Малыш | Цена Опт: 900 | Цена Розница: 1000",
        "Группа: Насосы | Товар: Ручеёк | Цена Розница: 1300",
    ]


def test_a_table_drawn_column_by_column_is_not_taken_for_columns_of_text(read):
    names = [f"Garden pump with a long hose, type {letter}" for letter in "ABCDE"]

    def draw(canvas):
        for x, column in (
            (60, ["Product", *names]),
            (320, ["Stock", *"54321"]),
            (400, ["Price", *(f"{n}00" for n in range(1, 6))]),
        ):
            for number, text in enumerate(column):
                canvas.drawString(x, 740 - 15 * number, text)

    assert rows_of(read("a.pdf", drawn_pdf(draw)))[3] == f"Product: {names[3]} | Stock: 2 | Price: 400"


def test_rows_after_a_category_heading_keep_the_header_above_it(read):
    pumps = table([["Code", "Product", "Price"], ["P-1", "Pump", "4500"]], GRID)
    taps = table([["T-1", "Tap", "700"], ["T-2", "Mixer", "900"]], GRID)
    parsed = read("a.pdf", flowed_pdf(pumps, Paragraph("Taps", style(15, spaceBefore=20)), taps))
    assert passage_with(parsed, "T-1").text.startswith("Taps\nCode: T-1 | Product: Tap | Price: 700")
