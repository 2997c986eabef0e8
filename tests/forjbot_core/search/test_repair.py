import random
import re

import pytest

from forjbot_core.search.repair import Repair, Synonyms, repair
from forjbot_core.search.vocabulary import Vocabulary, vocabulary_entries

TEXTS = [
    "Палатка двухместная Naturehike, горелка Kovea KB1005, спальник Alexika. Доставка в Мурманск, гарантия 3 года.",
    "Угловая шлифмашина. Мыло хозяйственное. Devolução em 7 dias. Sleeping bags, T-shirts, headlamps.",
    "A costly trip to America, and a burger.",
]


@pytest.fixture
def mend(db):
    vocabulary = Vocabulary(vocabulary_entries(TEXTS))
    return lambda text, synonyms=(): repair(text, vocabulary, Synonyms(synonyms))


@pytest.mark.parametrize(
    ("typed", "meant", "kind"),
    [
        ("полатка", "Палатка", "spelling"),
        ("горантия", "гарантия", "spelling"),
        ("devolussao", "Devolucao", "spelling"),
        ("headlmaps", "headlamps", "spelling"),
        ("tshirts", "T-shirts", "spelling"),
        ("скольео", "сколько", "spelling"),
        ("ljcnfdrf d vehvfycr", "доставка в мурманск", "layout"),
        ("лщмуф", "kovea", "layout"),
        ("ковеа", "Kovea", "script"),
        ("бургеры", "burger", "script"),
        ("алексика", "Alexika", "script"),
        ("skolko stoit dostavka", "сколько стоит Доставка", "script"),
    ],
)
def test_an_unknown_word_is_read_as_the_scopes_own(mend, typed, meant, kind):
    repaired = mend(typed)
    assert repaired.text.lower() == meant.lower()
    assert {one.kind for one in repaired.repairs} == {kind}


@pytest.mark.parametrize(
    "text", ["палитра", "мало", "грелка", "Do you sell kayaks?", "KB1006", "anna@kovia.example", "vcs entregam?"]
)
def test_a_real_word_a_code_and_an_address_stay(mend, text):
    assert mend(text).text == text


@pytest.mark.parametrize("text", ["состоят", "намеревались"])
def test_a_real_word_is_not_read_as_a_foreign_one_with_a_like_stem(mend, text):
    assert mend(text).repairs == []


def test_what_stays_unknown_is_listed(mend):
    assert mend("есть полатка и байдарка?").unknown == ["байдарка"]


def test_a_synonym_serves_in_any_form_of_its_word(mend):
    repaired = mend("нет болгарки?", [("болгарка", "угловая шлифмашина")])
    assert repaired.text == "нет угловая шлифмашина?"
    assert repaired.repairs == [Repair("болгарки", "угловая шлифмашина", "synonym")]


def test_digits_never_change(mend):
    chance = random.Random(11)
    pieces = [
        "полатка",
        "ЛИ1005",
        "kb1005",
        "KB-1050",
        "ujhtkrf",
        "skolko",
        "4,2х55",
        "1 250,50",
        "ковеа",
        "№7",
        "3xl",
        "?",
    ]
    for _ in range(300):
        text = chance.choice([" ", ", ", "-"]).join(chance.choices(pieces, k=chance.randint(1, 6)))
        assert re.findall(r"\d+", mend(text, [("3xl", "большой")]).text) == re.findall(r"\d+", text)
