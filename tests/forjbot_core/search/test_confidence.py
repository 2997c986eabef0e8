import pytest

from benchmarks.shop_questions import ANSWERABLE, PASSAGES, UNANSWERABLE

WARRANTY, DELIVERY = "Гарантия на насосы — два года.", "Доставка по городу стоит 300 рублей."


@pytest.fixture(params=["words only", "real embedder"])
def two_lines(request, shelf, run_jobs):
    if request.param == "real embedder":
        request.getfixturevalue("real_embedder")
    shelf.add(WARRANTY, DELIVERY)
    run_jobs()
    return shelf


def test_politeness_and_a_tiny_corpus_do_not_hide_a_match(two_lines):
    result = two_lines.search("Здравствуйте! Подскажите, пожалуйста, а гарантия какая?")

    assert result.confident
    assert [hit.row.text for hit in result.hits if hit.relevant] == [WARRANTY]
    assert result.hits[0].row.text == WARRANTY


def test_small_talk_before_the_question_does_not_hide_a_match(two_lines):
    assert two_lines.search("Привет, я Анна, живу в Казани. А какая у вас гарантия вообще?").confident
    assert not two_lines.search("Ищу горный велосипед для сына. Сколько стоит?").confident


def test_a_product_that_no_text_mentions_is_not_a_match(two_lines):
    for question in ["У вас есть велосипеды?", "Сколько стоит холодильник?", "Do you sell laptops?"]:
        assert not two_lines.search(question).confident, question


def test_a_bare_greeting_matches_nothing_even_if_a_text_holds_it(two_lines, run_jobs):
    two_lines.add("Здравствуйте! Спасибо, что выбрали нас.", "Hello! Bom dia!")
    run_jobs()

    for greeting in ["Здравствуйте!", "спасибо", "Hello", "bom dia", "ок", "👍"]:
        assert not two_lines.search(greeting).confident, greeting


def test_a_question_in_another_language_is_matched_by_meaning(shelf, real_embedder, run_jobs):
    shelf.add(*PASSAGES["ru"])
    run_jobs()

    for question, passage in [("How long is the warranty?", 0), ("Posso devolver um produto?", 4)]:
        result = shelf.search(question)
        assert (result.hits[0].row.text, result.confident) == (PASSAGES["ru"][passage], True)


@pytest.mark.parametrize("language", ["ru", "en", "pt"])
def test_short_shop_questions_are_told_apart(shelf, real_embedder, run_jobs, language):
    shelf.add(*PASSAGES[language])
    run_jobs()

    answered = [shelf.search(question).confident for pair in ANSWERABLE[language] for question in pair]
    bluffed = [shelf.search(question).confident for question in UNANSWERABLE[language]]

    assert sum(answered) >= 0.85 * len(answered)
    assert sum(bluffed) <= 0.15 * len(bluffed)
