from reportlab.lib.utils import ImageReader

from rag.readers.layout.geometry import Box
from rag.readers.ocr import OcrWord, _restore_cyrillic
from rag.readers.pdf.spacing import JOINED, mend
from tests.rag.samples import drawn_pdf, font_name, passage_with, picture, rows_of, text_of


def cells(canvas, y, *texts, x=60, step=110):
    for number, text in enumerate(texts):
        canvas.drawString(x + step * number, y, text)


def test_a_line_break_after_every_letter_is_undone():
    text = "\r\n".join("R$18ok")
    places = dict(zip(range(0, 18, 3), [(0, 0), (6, 0), (15, 0), (21, 0), (0, 14), (6, 14)], strict=True))
    mended = mend(text, lambda i: Box(*places[i], places[i][0] + 6, places[i][1] + 12))
    assert len(mended) == len(text) and mended.replace(JOINED, "") == "R$  18\r\nok"


def test_a_spaced_heading_reads_as_words(read):
    def draw(canvas):
        x = 60
        for letter in "DELIVERY TERMS":
            canvas.drawString(x, 700, letter.strip())
            x += canvas.stringWidth(letter) + 3

    assert text_of(read("a.pdf", drawn_pdf(draw))) == "DELIVERY TERMS"


def test_a_struck_price_is_marked_and_an_underlined_one_is_not(read):
    def draw(canvas):
        canvas.drawString(60, 700, "900 700 dollars")
        canvas.line(60, 703, 79, 703)
        canvas.line(82, 699, 101, 699)

    assert text_of(read("a.pdf", drawn_pdf(draw))) == "~~900~~ 700 dollars"


def test_a_menu_in_two_columns_is_two_lists(read):
    def draw(canvas):
        for x, dishes in ((60, ["Soup", "Salad", "Toast"]), (320, ["Steak", "Fish", "Stew"])):
            for n, dish in enumerate(dishes):
                cells(canvas, 700 - 16 * n, dish, f"${x + n}", x=x)

    expected = ["Soup | $60", "Salad | $61", "Toast | $62", "Steak | $320", "Fish | $321", "Stew | $322"]
    assert rows_of(read("a.pdf", drawn_pdf(draw))) == expected


def test_the_last_dish_keeps_its_small_print(read):
    def draw(canvas):
        for n, (dish, note) in enumerate([("Soup", "With bread"), ("Steak", "With fries")]):
            canvas.setFontSize(11)
            cells(canvas, 700 - 32 * n, dish, f"${n + 5}")
            canvas.setFontSize(9)
            cells(canvas, 688 - 32 * n, note)

    assert "Steak With fries | $6" in text_of(read("a.pdf", drawn_pdf(draw)))


def test_a_watermark_stays_out_of_the_cells(read):
    def draw(canvas):
        canvas.grid([50, 160, 270, 380], [715, 695, 675, 655])
        for n, row in enumerate([("Item", "Trade", "Retail"), ("Pump", "41", "45"), ("Tap", "6", "7")]):
            cells(canvas, 700 - 20 * n, *row)
        canvas.translate(170, 640)
        canvas.rotate(30)
        canvas.setFont(font_name(), 40)
        canvas.drawString(0, 0, "DRAFT")

    rows = rows_of(read("a.pdf", drawn_pdf(draw)))
    assert rows == ["Item: Pump | Trade: 41 | Retail: 45", "Item: Tap | Trade: 6 | Retail: 7"]


def test_photos_are_known_by_the_text_below_or_beside_them(read):
    def cards(canvas):
        for n, name in enumerate(["Luna lamp", "Sol lamp"]):
            canvas.drawImage(ImageReader(picture(n)), 60 + 200 * n, 500, 150, 100)
            canvas.drawString(60 + 200 * n, 485, name)

    def listing(canvas):
        cells(canvas, 660, "Rug", "Size", "Price", x=220)
        for n, name in enumerate(["Porto", "Faro"]):
            canvas.drawImage(ImageReader(picture(5 + n)), 60, 560 - 90 * n, 120, 80)
            cells(canvas, 600 - 90 * n, name, "2 m", f"{n + 4}00", x=220)

    parsed = read("a.pdf", drawn_pdf(cards, listing))
    assert [figure.nearby for figure in parsed.figures[:2]] == ["Luna lamp", "Sol lamp"]
    row = passage_with(parsed, "Faro", "table")
    assert (row.body, row.figure) == ("Rug: Faro | Size: 2 m | Price: 500", parsed.figures[3].file)


def test_a_russian_word_that_ocr_spelled_in_latin_is_restored():
    line = [OcrWord(text, 90, 0, 0, 1, 1) for text in ["KpaH", "шаровой", "для", "воды", "Max", "MacBook"]]
    _restore_cyrillic(line)
    assert [word.text for word in line] == ["Кран", "шаровой", "для", "воды", "Max", "MacBook"]
