import pytest

from memory.style import count_style, describe_style
from tests.memory.scripting import say

FORMAL = "Здравствуйте! Подскажите, пожалуйста, когда ваш курьер сможет доставить заказ?"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FORMAL, "Writes in Russian; medium-length messages (about 9 words); formal tone; no slang; no emoji."),
        (
            "vc tem isso? kkkk 😂",
            "Writes in Portuguese; short messages (about 4 words); informal tone; frequent slang;",
        ),
        (
            "Where is my order (the blue one)",
            "Writes in English; short messages (about 7 words); neutral tone; no slang; no",
        ),
    ],
)
def test_language_length_formality_slang_and_emoji_are_counted(text, expected):
    assert describe_style(count_style({}, [text] * 3)).startswith(expected)


def test_the_profile_follows_a_change_of_style():
    counts = count_style(count_style({}, [FORMAL] * 100), ["lol thx u rock 🙂"] * 70)

    assert "in English; short" in describe_style(counts)
    assert "informal tone; frequent slang; frequent emoji" in describe_style(counts)


def test_style_needs_no_model_and_counts_only_the_persons_own_words(person, api):
    for _ in range(3):
        assert not say(person, "lol 🙂", role="assistant").is_own_words
        say(person, "lol 🙂", forwarded=True)
        assert api.get("users/customer-1").json()["style_profile"] == ""
        say(person, FORMAL)

    assert api.get("users/customer-1").json()["style_profile"].endswith("formal tone; no slang; no emoji.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I would like to order a pump.", "Writes in English; short messages (about 7 words); neutral tone; no slang"),
        ("Скільки коштує ваш насос і коли він буде?", "Writes in Ukrainian; "),
        (
            "Yo quiero una bomba para el jardín",
            "Writes in Spanish; short messages (about 7 words); neutral tone; no slang",
        ),
        ("Ich möchte eine Pumpe bestellen", "Short messages"),
    ],
)
def test_slang_and_language_are_not_borrowed_from_another_language(text, expected):
    assert describe_style(count_style({}, [text] * 3)).startswith(expected)
