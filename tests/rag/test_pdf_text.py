from reportlab.lib.enums import TA_JUSTIFY
from reportlab.platypus import BalancedColumns, PageBreak, Paragraph

from tests.rag.samples import drawn_pdf, flowed_pdf, lines, passage_with, style, text_of

LEFT = [
    "A bomba deve ficar sempre coberta",
    "de água durante o trabalho, e a vál-",
    "vula precisa de limpeza a cada mês.",
    "O cabo não pode servir de alça para",
    "transportar o aparelho pela obra, e",
]
RIGHT = [
    "deve-se guardá-lo enrolado e seco.",
    "A garantia cobre defeitos de fábrica",
    "durante doze meses após a compra,",
    "desde que o cliente apresente a nota",
    "fiscal numa das lojas autorizadas.",
]


def test_columns_are_read_one_after_the_other_even_if_drawn_line_by_line(read):
    def interleaved(canvas):
        canvas.drawString(150, 770, "Manual de instruções da bomba submersível, segunda edição.")
        for number, (left, right) in enumerate(zip(LEFT, RIGHT, strict=True)):
            canvas.drawString(60, 740 - 13 * number, left)
            canvas.drawString(270, 740 - 13 * number, right)

    text = text_of(read("manual.pdf", drawn_pdf(interleaved)))
    assert text.startswith("Manual de instruções")
    assert " ".join(LEFT + RIGHT).replace("vál- ", "vál") in text


def test_words_are_rejoined_and_real_hyphens_kept(read):
    page = lines(
        "Гарантийное обслужива-",
        "ние насоса AB-",
        "1234 прекращается из-",
        "за перегрева. The multi-",
        "agent mode is multi-agent.",
    )
    text = text_of(read("a.pdf", drawn_pdf(page)))
    assert "обслуживание насоса AB-1234 прекращается из-за перегрева. The multi-agent mode" in text


def test_every_passage_has_its_page_and_heading_and_no_running_head(read):
    def footer(canvas, document):
        canvas.drawString(60, 30, f"Acme Pumps, page {document.page}")

    story = [Paragraph("Installation", style(16))]
    for subject in ("valve", "hose", "cable"):
        story += [Paragraph(f"Check the {subject} before the first start of the season.", style()), PageBreak()]
    parsed = read("a.pdf", flowed_pdf(*story, on_page=footer))
    assert [(passage.page, passage.heading) for passage in parsed.passages] == [(n, "Installation") for n in (1, 2, 3)]
    assert passage_with(parsed, "cable").page == 3
    assert text_of(parsed).count("Acme Pumps") == 1


def test_similar_first_lines_are_not_taken_for_a_running_head(read):
    pages = [lines(f"The price of this model is {100 + n}", "It ships at once.", y=810) for n in range(4)]
    pages += [lines(f"Model number {n}", y=810) for n in range(5, 9)]
    text = text_of(read("a.pdf", drawn_pdf(*pages)))
    assert all(f"is {100 + n}" in text and f"number {5 + n}" in text for n in range(4))


def test_a_sentence_cut_by_a_page_break_stays_whole(read):
    first = lines("The warranty on every pump that we sell lasts for", y=90)
    parsed = read("a.pdf", drawn_pdf(first, lines("two full years. Delivery is free.")))
    assert passage_with(parsed, "lasts for two full years.").page == 1
    assert passage_with(parsed, "Delivery is free.").page == 2


def test_a_footnote_mark_does_not_become_a_digit_of_the_price(read):
    parsed = read("a.pdf", flowed_pdf(Paragraph("The pump costs 4500<super>1</super> with delivery.", style())))
    assert "4500¹" in text_of(parsed).replace(" ", "")


def test_a_page_drawn_sideways_reads_in_order(read):
    def sideways(canvas):
        canvas.rotate(90)
        lines(*RIGHT[1:], y=-100)(canvas)

    assert " ".join(RIGHT[1:]) in text_of(read("a.pdf", drawn_pdf(sideways)))


def test_narrow_justified_columns_are_not_a_table_and_end_before_the_next_heading(read):
    text = "Погружной насос предназначен для перекачивания чистой воды из колодцев, скважин и открытых водоёмов. " * 7
    columns = BalancedColumns([Paragraph(text, style(alignment=TA_JUSTIFY))], nCols=3)
    parsed = read(
        "a.pdf", flowed_pdf(columns, Paragraph("Цена", style(15, spaceBefore=20)), Paragraph("Договорная.", style()))
    )
    assert [" ".join(passage.text.split()) for passage in parsed.passages] == [text.strip(), "Цена Договорная."]


def test_what_was_typed_into_a_form_is_read(read):
    def form(canvas):
        canvas.drawString(60, 700, "Serial number:")
        canvas.acroForm.textfield(name="serial", value="SN-4471", x=140, y=694, height=18, fontSize=10)

    assert "Serial number: SN-4471" in text_of(read("a.pdf", drawn_pdf(form)))
