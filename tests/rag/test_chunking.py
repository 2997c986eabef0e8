from hypothesis import given
from hypothesis import strategies as st

from rag.readers.blocks import Heading, Paragraph, Row, Table
from rag.readers.chunking import WHOLE_PARAGRAPH_CHARS, chunk
from rag.readers.sentences import split_sentences

sentence = st.integers(1, 60).map(lambda words: "Насос" + " качает" * words + " воду.")
paragraphs = st.lists(st.lists(sentence, min_size=1, max_size=25), min_size=1, max_size=5)


@given(paragraphs)
def test_no_sentence_is_cut_lost_or_repeated(sentences):
    passages = chunk([Paragraph(" ".join(paragraph)) for paragraph in sentences])
    found = [piece.strip() for passage in passages for piece in split_sentences(passage.body)]
    assert found == [piece for paragraph in sentences for piece in paragraph]
    assert max(len(passage.body) for passage in passages) < WHOLE_PARAGRAPH_CHARS * 1.2


@given(st.text())
def test_sentences_join_back_into_the_text(text):
    assert "".join(split_sentences(text)) == text


@given(
    st.lists(
        st.lists(st.sampled_from(["", "", "Цена", "Насос", "шт.", "AB-1", "12", "2024", "-"]), max_size=4), max_size=9
    )
)
def test_any_grid_keeps_all_its_numbers(grid):
    cells = [
        [f"{row}{column}7" if cell == "12" else cell for column, cell in enumerate(cells)]
        for row, cells in enumerate(grid, 1)
    ]
    text = "\n".join(passage.text for passage in chunk([Table([Row(row) for row in cells])]))
    assert all(cell in text for row in cells for cell in row if cell.endswith("7"))


def test_abbreviations_and_initials_end_no_sentence():
    sentences = [
        "Офис в г. Тверь, ул. Мира, д. 5. ",
        "Dr. J. Smith paid 12.50 for Fig. 3. ",
        "O Sr. Silva mora na Av. Brasil.",
    ]
    assert split_sentences("".join(sentences)) == sentences


def test_an_abstract_stays_one_passage():
    abstract = "Cells divide quickly in warm water. " * 55
    assert [passage.body for passage in chunk([Heading("Cells", 1), Paragraph(abstract)])] == [abstract.strip()]


def test_passages_carry_their_heading_path_and_a_bare_heading_is_kept():
    blocks = [
        Heading("Pump", 1),
        Heading("Warranty", 2),
        Paragraph("Two years."),
        Heading("Sold out", 2),
        Heading("Tap", 1),
        Paragraph("Brass."),
    ]
    assert [passage.text for passage in chunk(blocks)] == [
        "Pump › Warranty\nTwo years.",
        "Pump\nSold out",
        "Tap\nBrass.",
    ]


def test_each_question_stays_with_its_answer():
    texts = ["How do I pay?", "By card.", "Do you deliver?", "Yes, in three days."]
    assert [passage.body for passage in chunk([Paragraph(text) for text in texts])] == [
        "\n".join(texts[:2]),
        "\n".join(texts[2:]),
    ]


def test_a_new_row_changes_few_passages():
    rows = [Row(["Code", "Name", "Price"]), *(Row([f"AB-{n}", f"Pump {n}", str(n)]) for n in range(300))]
    before = {passage.text for passage in chunk([Table(rows)])}
    after = {passage.text for passage in chunk([Table([*rows[:5], Row(["ZZ-1", "Tap", "7"]), *rows[5:]])])}
    assert 1 <= len(after - before) <= 2
