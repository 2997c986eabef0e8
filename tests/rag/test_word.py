import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.rag.samples import passage_with, rows_of, saved, text_of


def test_list_numbers_bold_headings_and_the_letterhead_are_kept(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Bombas Sul, tel. 11 5555-0100"
    document.add_paragraph().add_run("Como instalar").bold = True
    for step in ("Feche o registro.", "Ligue a mangueira."):
        document.add_paragraph(step, style="List Number")
    assert [passage.text for passage in read("a.docx", saved(document)).passages] == [
        "Como instalar\n1. Feche o registro.\n2. Ligue a mangueira.",
        "Bombas Sul, tel. 11 5555-0100",
    ]


def test_tracked_deletions_and_hidden_text_are_not_read(read):
    document = docx.Document()
    paragraph = document.add_paragraph("The price is ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>4500</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>4900</w:t></w:r></w:ins>"))
    paragraph.add_run(" (cost 3000)").font.hidden = True
    assert text_of(read("a.docx", saved(document))) == "The price is 4900"


def test_a_table_keeps_its_caption_and_merged_cells(read):
    document = docx.Document()
    document.add_paragraph("Таблица 1 — Цены")
    table = document.add_table(3, 3)
    for row, cells in zip(
        table.rows, [["Группа", "Товар", "Цена"], ["Насосы", "Малыш", "900"], ["", "Ручеёк", "1300"]], strict=True
    ):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    parsed = read("a.docx", saved(document))
    assert rows_of(parsed)[1] == "Группа: Насосы | Товар: Ручеёк | Цена: 1300"
    assert (
        [passage.heading for passage in parsed.passages]
        == [passage_with(parsed, "Малыш").heading]
        == ["Таблица 1 — Цены"]
    )
