from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forjbot_core.inference.chat import ChatError
from memory.extraction.reply import Claim, read_claims
from memory.extraction.verify import verify_claims
from memory.language.keys import KEYS
from memory.models import Message


def verified(text, key, value, quote=None, about="", **fields):
    message = Message(**{"role": "user", "text": text, "at": datetime(2026, 3, 9, 22, 30, tzinfo=UTC)} | fields)
    return verify_claims([Claim(key, value, quote or text, about)], [message], ZoneInfo("Europe/Moscow"))


def test_a_quote_must_be_the_persons_own_unforwarded_words():
    assert verified("Я сантехник", "job", "сантехник")
    assert not verified("Я сантехник", "job", "сантехник", quote="работаю сантехником")
    assert not verified("Я сантехник", "job", "сантехник", role="assistant")
    assert not verified("Я сантехник", "job", "сантехник", forwarded=True)


def test_a_quote_may_differ_in_case_accents_and_punctuation_and_is_stored_as_written():
    [statement] = verified("Olá! Moro em São Paulo, capital. Tchau", "city", "São Paulo", "moro em sao paulo capital")

    assert statement.quote == "Moro em São Paulo, capital."


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("брат живёт в Омске", "job", "plumber"),
        ("Я бухгалтер", "job", "accountant"),
        ("I have a cat Tom", "pet", "cat Tim"),
        ("I am 34", "age", "43"),
        ("I am old", "age", "old"),
        ("I eat meat", "diet", "never eat meat"),
        ("I don't have a dog", "pet", "dog"),
        ("У меня нет собаки", "pet", "собака"),
        ("Não sou médico", "job", "médico"),
        ("Do you ship to Oslo?", "city", "Oslo"),
        ("Если бы я жил в Сочи, купался бы", "city", "Сочи"),
        ('He wrote: "I live in Rome"', "city", "Rome"),
        ("Preciso de uma bicicleta", "owns", "bicicleta"),
        ("He lives in Rome", "city", "Rome"),
        ("I have a meeting", "event", "meeting"),
        ("The link is broken", "dislikes", "link"),
        ("I drive a Subaru", "job", "Subaru"),
        ("I feel sleepy today", "health", "sleepy"),
        ("The weather is awful", "other", "weather is awful"),
    ],
)
def test_what_the_sentence_does_not_assert_is_dropped(text, key, value):
    assert verified(text, key, value) == []


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("Я бухгалтер, работаю в 1С", "tool", "1С"),
        ("Carpenter", "job", "Carpenter"),
        ("I teach chemistry", "job", "teach chemistry"),
        ("Нет, я врач", "job", "врач"),
        ("Мы с женой живём в Туле", "city", "Тула"),
        ("My wife and I live in Oslo", "city", "Oslo"),
        ("Do you have food for my cat Tom?", "pet", "cat Tom"),
        ("I'm vegan, is that a problem?", "diet", "vegan"),
        ("Não como carne", "diet", "não como carne"),
        ("Moro no Porto", "city", "Porto"),
    ],
)
def test_a_plain_statement_is_kept_in_the_persons_language(text, key, value):
    [statement] = verified(text, key, value)

    assert (statement.subject, statement.value, statement.retracts) == ("", value, False)


@pytest.mark.parametrize(
    ("text", "value", "about", "subject"),
    [
        ("брат живёт в Омске", "Омск", "", "brother"),
        ("Это для сестры. Она живёт в Омске", "Омск", "она", "sister"),
        ("Minha mãe mora em Natal", "Natal", "mãe", "mother"),
        ("Oleg lives in Tula", "Tula", "Oleg", "oleg"),
        ("My brother is away but I live in Tula", "Tula", "brother", ""),
    ],
)
def test_someone_elses_fact_is_theirs_whatever_the_model_says(text, value, about, subject):
    assert [statement.subject for statement in verified(text, "city", value, about=about)] == [subject]


def test_a_workplace_does_not_supersede_the_profession():
    assert verified("Sou soldador e trabalho na Vale", "job", "Vale")[0].key == "employer"


def test_what_is_over_is_a_retraction_even_if_the_model_misses_it():
    text = "I sold my car and bought a bike"

    assert [verified(text, "owns", value)[0].retracts for value in ("car", "bike")] == [True, False]


@pytest.mark.parametrize("value", ["монтаж завтра", "монтаж", "монтаж 2026-03-10"])
def test_tomorrow_counts_from_the_messages_day_in_the_bots_zone(value):
    [statement] = verified("монтаж завтра", "event", value)

    assert (statement.value, str(statement.day)) == ("монтаж 2026-03-11", "2026-03-11")


@pytest.mark.parametrize(
    "reply",
    [
        [{"key": "Occupation", "value": "nurse", "evidence": "a nurse"}],
        {"Facts": [None, {"key": "user_job", "value": "nurse", "quote": "a nurse", "importance": "high"}]},
        {"result": {"facts": [{"category": "work", "key": "кем работает", "value": "nurse", "quote": "a nurse"}]}},
        {"key": "профессия", "value": "nurse", "quote": "a nurse"},
    ],
)
def test_shapes_and_keys_may_drift(reply):
    assert read_claims(reply) == [Claim("job", "nurse", "a nurse")]


@pytest.mark.parametrize("reply", [{}, {"summary": "hi"}, {"facts": "none"}, ["a nurse"], [{"value": "nurse"}]])
def test_json_that_is_no_answer_is_a_failure(reply):
    with pytest.raises(ChatError):
        read_claims(reply)


@given(
    st.lists(st.sampled_from(["my", "брат", "не", "завтра", "İ", "é", "e\u0301", "?", ",", "\n", "31 февраля", "Tom"])),
    st.sampled_from(list(KEYS)),
    st.data(),
)
def test_whatever_is_claimed_a_stored_quote_is_in_the_message(pieces, key, data):
    text = " ".join(pieces)
    part = st.slices(len(text)).map(lambda cut: text[cut]) | st.text("a \n?é", max_size=5) | st.just(text)

    for statement in verified(text, key, data.draw(part), data.draw(part), data.draw(part)):
        assert statement.quote in text.replace("e\u0301", "é")
        assert statement.value


def test_animals_filed_under_family_are_pets():
    assert verified("Tenho duas gatas", "family", "duas gatas")[0].key == "pet"
    assert verified("I have a son and a dog", "family", "a son and a dog")[0].key == "family"


def test_a_birthday_does_not_end():
    message = Message(role="user", text="I was born on 5 May 1990", at=datetime(2026, 3, 9, tzinfo=UTC))

    [statement] = verify_claims([Claim("birthday", "5 May 1990", message.text, ended=True)], [message], ZoneInfo("UTC"))

    assert not statement.retracts


def test_a_job_must_be_in_its_quote_and_a_bare_one_must_be_the_persons():
    assert verified("Carpenter", "job", "Carpenter")
    assert verified("Carpenter", "job", "Carpenter", about="user")
    assert not verified("Students", "job", "student", about="the twins")
    assert not verified("I paint on Sundays, any brushes?", "job", "painter", quote="any brushes")
