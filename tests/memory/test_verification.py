from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forjbot_core.inference.chat import ChatError
from memory.extraction.reply import Claim, read_claims
from memory.extraction.verify import verify_claims
from memory.language.keys import KEYS
from memory.language.relatives import subject_named
from memory.models import Message


def verified(text, key, value, quote=None, about="", ended=False, **fields):
    message = Message(**{"role": "user", "text": text, "at": datetime(2026, 3, 9, 22, 30, tzinfo=UTC)} | fields)
    return verify_claims([Claim(key, value, quote or text, about, ended)], [message], ZoneInfo("Europe/Moscow"))


def doubt(*args, **kwargs):
    [finding] = verified(*args, **kwargs)
    return finding.doubt


def test_a_claim_must_rest_on_the_persons_own_unforwarded_words():
    assert verified("Я сантехник", "job", "сантехник")
    assert not verified("Я сантехник", "job", "врач", quote="работаю врачом")
    assert not verified("Я сантехник", "job", "сантехник", role="assistant")
    assert not verified("Я сантехник", "job", "сантехник", forwarded=True)


def test_a_quote_may_differ_in_case_accents_and_punctuation_and_is_stored_as_written():
    [finding] = verified("Olá! Moro em São Paulo, capital. Tchau", "city", "São Paulo", "moro em sao paulo capital")

    assert finding.statement.quote == "Moro em São Paulo, capital."


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("I live in Leeds", "city", "Leeds"),
        ("Hi, I'm Anna", "name", "Anna"),
        ("I work as a plumber", "job", "plumber"),
        ("I am 34 years old", "age", "34"),
        ("I'm allergic to peanuts", "allergy", "peanuts"),
        ("Меня зовут Олег", "name", "Олег"),
        ("Живу в Казани", "city", "Казань"),
        ("сам электрик, беру для работы", "job", "электрик"),
        ("Moro em Recife", "city", "Recife"),
        ("calço 37", "size", "37"),
    ],
)
def test_a_plain_statement_needs_no_second_look(text, key, value):
    assert doubt(text, key, value) == ""


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("I don't have a dog", "pet", "dog"),
        ("I can't eat peanuts anymore", "allergy", "peanuts"),
        ("I lived in Rome", "city", "Rome"),
        ("Do you ship to Oslo?", "city", "Oslo"),
        ("Если получится, я живу в Сочи", "city", "Сочи"),
        ('Tom wrote: "I live in Rome"', "city", "Rome"),
        ("Preciso de uma bicicleta", "owns", "bicicleta"),
        ("золовка у меня ветеринар", "job", "ветеринар"),
        ("Ich wäre gern Arzt", "job", "Arzt"),
        ("I drive a Subaru", "job", "Subaru"),
        ("I am old", "age", "old"),
        ("I am a vet", "job", "animal doctor"),
    ],
)
def test_whatever_else_the_sentence_says_is_a_reason_to_ask_again(text, key, value):
    assert doubt(text, key, value) == "unconfirmed"


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("теперь не в Казани а в Нижнем", "city", "Нижний Новгород"),
        ("живу в спб", "city", "Санкт-Петербург"),
        ("moro em sp", "city", "São Paulo"),
        ("у меня макита", "owns", "Makita"),
        ("езжу на октавии", "owns", "Skoda Octavia"),
        ("пишите в телегу", "contact", "Telegram"),
        ("зовите Лёшей", "name", "Лёша"),
        ("I don't eat meat", "diet", "Vegetarian"),
        ("мне тридцать пять", "age", "35"),
        ("tenho 3 filhos", "family", "três filhos"),
        ("мой 8 (900) 555-01-02", "phone", "+79005550102"),
        ("born on 5 May 1990", "birthday", "1990-05-05"),
        ("бюджет 15 000", "other", "бюджет 15000"),
        ("calço 38 e meio", "size", "38,5"),
        ("звоните после шести", "contact", "после 18:00"),
        ("ring me at 9.30am", "contact", "at 09:30"),
        ("born on the second of june", "birthday", "06-02"),
        ("мені тридцять девʼятий рік", "age", "39"),
    ],
)
def test_a_dictionary_form_or_a_paraphrase_invents_nothing(text, key, value):
    assert doubt(text, key, value) in ("", "unconfirmed")


@pytest.mark.parametrize(
    ("text", "key", "value", "invented"),
    [
        ("I have a cat Tom", "pet", "cat Tim", "name"),
        ("I have a dog", "pet", "Rex", "name"),
        ("I'm Anna", "name", "Anna Petrova", "name"),
        ("Sou a Paula", "name", "Paulo", "name"),
        ("я Марина", "name", "Мария", "name"),
        ("I live in York", "city", "New York", "name"),
        ("I live in Leeds", "city", "london", "name"),
        ("I have a car", "owns", "Toyota car", "name"),
        ("mail me at ann@example.com", "email", "ann@example.org", "name"),
        ("I am 34", "age", "43", "number"),
        ("I have two kids", "family", "three kids", "number"),
        ("my number is 555 010 2030", "phone", "555 010 2031", "number"),
        ("I have an AB-1234", "owns", "AB-1243", "number"),
        ("calço 38", "size", "38,5", "number"),
        ("звоните после шести", "contact", "после 19:00", "number"),
        ("ring me at 9am", "contact", "at 09:30", "number"),
        ("born on the second of june", "birthday", "07-02", "number"),
        ("мені девʼятнадцять", "age", "9", "number"),
    ],
)
def test_a_name_or_a_number_that_was_not_said_is_caught(text, key, value, invented):
    assert doubt(text, key, value) == invented


@pytest.mark.parametrize(
    ("about", "subject"),
    [
        ("брат", "brother"),
        ("minha mãe", "mother"),
        ("тесть", "тесть"),
        ("брат жены", "брат жены"),
        ("father-in-law", "father-in-law"),
        ("the user's son", "son"),
        ("Dr. Lee", "dr lee"),
        ("user", ""),
    ],
)
def test_whom_a_claim_is_about_is_kept_as_given(about, subject):
    assert subject_named(about) == subject


@pytest.mark.parametrize("value", ["монтаж завтра", "монтаж", "монтаж 2026-03-10"])
def test_tomorrow_counts_from_the_messages_day_in_the_bots_zone(value):
    [finding] = verified("монтаж завтра", "event", value)

    assert (finding.statement.value, str(finding.statement.day)) == ("монтаж 2026-03-11", "2026-03-11")


@pytest.mark.parametrize(
    ("text", "quote", "value", "day"),
    [
        ("The pump was broken, the engineer comes on 20 March", "engineer comes", "engineer 20 March", "2026-03-20"),
        ("My exam was on Friday", "exam was on Friday", "exam on Friday", "2026-03-06"),
    ],
)
def test_an_event_takes_its_tense_from_its_own_clause(text, quote, value, day):
    assert str(verified(text, "event", value, quote)[0].statement.day) == day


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


@pytest.mark.parametrize(
    ("value", "key"), [("ann@example.com", "email"), ("+7 900 555-01-02", "phone"), ("mail ann@example.com", "contact")]
)
def test_a_bare_address_is_no_way_to_be_contacted(value, key):
    assert read_claims([{"key": "contact", "value": value, "quote": value}])[0].key == key


@pytest.mark.parametrize(
    ("value", "about", "kept"), [("dad", "father", ""), ("sogro", "sogro", ""), ("sister Ann", "father", "father")]
)
def test_a_relative_who_is_introduced_is_not_their_own_relative(value, about, kept):
    assert read_claims([{"key": "family", "value": value, "quote": value, "about": about}])[0].about == kept


@pytest.mark.parametrize("reply", [{}, {"summary": "hi"}, {"facts": "none"}, ["a nurse"], [{"value": "nurse"}]])
def test_json_that_is_no_answer_is_a_failure(reply):
    with pytest.raises(ChatError):
        read_claims(reply)


@given(
    st.lists(
        st.sampled_from(["my", "брат", "не", "завтра", "İ", "é", "e\u0301", "?", ",", "\n", "31 февраля", "Tom", "²"])
    ),
    st.sampled_from(list(KEYS)),
    st.booleans(),
    st.data(),
)
def test_whatever_is_claimed_its_quote_is_in_the_message_and_it_is_never_turned_round(pieces, key, ended, data):
    text = " ".join(pieces)
    part = st.slices(len(text)).map(lambda cut: text[cut]) | st.text("aÉ1 \n?é", max_size=5) | st.just(text)
    about = data.draw(st.sampled_from(["", "тесть"]))

    for finding in verified(text, key, data.draw(part), data.draw(part), about, ended):
        statement = finding.statement
        assert statement.quote in text.replace("e\u0301", "é")
        assert statement.value
        assert (statement.key, statement.subject, statement.retracts) == (key, about, ended)
