import pytest
from hypothesis import given
from hypothesis import strategies as st

from forjbot_core.search.codes import codes_of_families, find_codes
from forjbot_core.search.text import fold

CATALOGUE = ["Насос AB-1243 стоит 5200", "Насос AB-12345 стоит 7100", "Насос AB-1234, цена 4500", "Доставка до 3 дней"]


@pytest.fixture(params=["words only", "with vectors"])
def catalogue(request, shelf, run_jobs):
    if request.param == "with vectors":
        request.getfixturevalue("fake_embedder")
    shelf.add(*CATALOGUE)
    run_jobs()
    return shelf


@pytest.mark.parametrize("fusion", ["score", "rrf"])
def test_a_code_comes_first_however_it_is_typed(catalogue, fusion):
    for question in ["сколько стоит ab1234?", "AB 1234", "АВ-1234", "ав 1234", "насос ab–1234 стоит?", "АБ1234"]:
        result = catalogue.search(question, fusion=fusion)

        assert (result.hits[0].row.text, result.confident) == (CATALOGUE[2], True), question
        assert not any(hit.relevant for hit in result.hits[1:]), question


def test_an_unknown_code_is_not_answered_by_its_neighbours(catalogue):
    for question in ["AB-9999", "сколько стоит насос ab9999", "насос ab 9999", "насос ZX-500", "насос AB-1234-7"]:
        assert not catalogue.search(question).confident, question


def test_an_unknown_article_number_is_not_answered(shelf):
    shelf.add("Насос, артикул 460123", "Доставка")

    assert shelf.search("насос артикул 460123").confident
    assert not shelf.search("насос артикул 460124").confident


def test_the_number_of_an_order_does_not_block_the_answer(shelf):
    shelf.add("To get a refund, send the goods back", "Pump AB-1234")

    assert shelf.search("My order is X-55123. How do I get a refund?").confident
    assert not shelf.search("Can I order the pump AB-9999?").confident


def test_an_amount_or_a_date_is_not_taken_for_a_code(shelf):
    shelf.add("Насос ДО-100 для дачи", "Delivery in May is free", "Гарантия")

    assert shelf.search("насос для дачи до 5000").confident
    assert shelf.search("free delivery in May 2026?").confident


@pytest.mark.parametrize(
    ("written", "typed"), [("iPhone 15", "iphone15"), ("XR 200 B", "xr-200-b"), ("A1B2C3", "a1b2c3")]
)
def test_codes_of_other_shapes(shelf, written, typed):
    shelf.add(f"In stock: {written}", "In stock: XR 210 B, iPhone 14")

    result = shelf.search(typed)

    assert (result.hits[0].row.text, result.confident) == (f"In stock: {written}", True)


@given(
    st.text("ABCEHKMXZ", min_size=1, max_size=4),
    st.integers(1, 99999),
    st.sampled_from(["", " ", "-", "_", ".", " - "]),
)
def test_case_and_spacing_do_not_change_a_code(letters, number, gap):
    typed = {code.term for code in find_codes(f"about {letters.lower()}{gap}{number}?")}

    assert find_codes(f"{letters}-{number}")[0].term in typed


@given(st.lists(st.sampled_from(["AB", "АВ", "ab", "Çã", "x", "12", "345", "-", " ", ". "])).map("".join))
def test_looking_for_a_family_misses_none_of_its_codes(text):
    codes = find_codes(fold(text))
    for family in {"ab#", *(code.family for code in codes if code.family)}:
        assert codes_of_families(text, {family}) == [code for code in codes if code.family == family]
