import pytest

from forjbot_core.language.bounds import bounds_in
from forjbot_core.language.detection import is_surely_in, language_of
from forjbot_core.search.things import thing_scores


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Makita HR2470 цена", "ru"),
        ("oi bom dia", "pt"),
        ("how much is it", "en"),
        ("cuanto cuesta el envio", "es"),
        ("скільки коштує", "uk"),
        ("Makita HR2470", ""),
        ("👍", ""),
    ],
)
def test_the_language_of_a_few_words(text, language):
    assert language_of(text) == language


def test_a_language_that_we_do_not_know_is_not_surely_one_that_we_do():
    assert is_surely_in("en", "how much is the delivery")
    assert not any(is_surely_in(code, "wieviel kostet die Lieferung nach Hause") for code in ("en", "pt", "es"))


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("палатки до 10 000 руб", [(True, 10_000)]),
        ("от 2,5 тыс до 5к", [(False, 2500), (True, 5000)]),
        ("ate r$ 1.200", [(True, 1200)]),
        ("over $99.90", [(False, 99.9)]),
        ("размер 44", []),
    ],
)
def test_limits_on_a_number(text, bounds):
    assert [(bound.at_most, bound.value) for bound in bounds_in(text)] == bounds


@pytest.mark.parametrize(
    ("question", "thing", "manner"),
    [
        ("какая байдарка самая легкая", "байдарка", "самая"),
        ("got a decent trampoline anywhere", "trampoline", "anywhere"),
        ("queria ver um liquidificador baratinho", "liquidificador", "ver"),
    ],
)
def test_a_thing_is_told_from_the_manner_of_asking(real_embedder, question, thing, manner):
    scores = thing_scores([thing, manner], question)
    assert scores[manner] < 0 < scores[thing]
