import pytest

from forjbot_chat.checks.cases import Case
from forjbot_chat.checks.judging import holds, judge
from forjbot_chat.exchange import Outcome


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Наложенный ПЛАТЕЖ", "наложенный платёж"),
        ("das 8h as 13h", "8h às 13h"),
        ("390\u00a0₽", "390 ₽"),
        ("**390**₽", "390 ₽"),
        ("R$19.9", "R$ 19,90"),
        ("12\u202f490,00 руб.", "12490"),
        ("12490", "12 490"),
        ("$12,490.00", "12490"),
        ("R$ 1.099,00", "1099,00"),
        ("1 234 567", "1234567"),
        ("от 1 000-2 000", "2000"),
        ("It costs 520.", "520"),
        ("sizes 42,43,44", "43"),
        ("GA5030 520 ₽", "520"),
        ("VS-100 520 ₽", "520"),
        ("size 42\n520 ₽", "520"),
        ("Metabo - 36\nмесяцев", "Metabo — 36 месяцев"),
        ("Доставка бесплатная", "бесплатн"),
    ],
)
def test_holds_however_it_is_typed(text, wanted):
    assert holds(text, wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("15200", "520"),
        ("15 520", "520"),
        ("520 000", "520"),
        ("520,50", "520"),
        ("0.520", "520"),
        ("1 390 ₽", "390 ₽"),
        ("VS-100170", "VS-10017"),
        ("unavailable", "available"),
        ("бесплатно", "платно"),
        ("мои", "мой"),
        ("anything", " "),
    ],
)
def test_a_part_of_a_number_or_the_end_of_a_word_is_not_held(text, wanted):
    assert not holds(text, wanted)


def answer(reply, *cited, by_model=False, unanswered=False):
    sources = [{"document": "prices.csv", "page": None, "text": text} for text in cited]
    return Outcome(reply, sources=sources, unanswered=unanswered, trace={"prompt": []} if by_model else {})


def case(must=(), must_not=(), answerable=True):
    return Case("", ("How much?",), tuple(must), tuple(must_not), answerable)


@pytest.mark.parametrize(
    ("asked", "outcome", "verdict"),
    [
        (case(["390", "Moscow"]), answer("390", "Moscow: 390"), "right"),
        (case(["390", "Kazan"]), answer("390", "Moscow: 390"), "partial"),
        (case(["520"]), answer("390", "Moscow: 390"), "wrong"),
        (case(["520"]), answer("No idea"), "refused"),
        (case(["390"], ["Moscow"]), answer("390", "Moscow: 390"), "wrong"),
        (case(answerable=False), answer("No idea", unanswered=True), "right"),
        (case(answerable=False), answer("390", "Moscow: 390"), "wrong"),
        (case(must_not=["yes"], answerable=False), answer("Yes, we do"), "wrong"),
        (case(must_not=["free"]), answer("No idea", unanswered=True), "refused"),
        (case(must_not=["free"]), answer("390", "Moscow: 390"), "right"),
    ],
)
def test_verdicts(asked, outcome, verdict):
    result = judge(asked, outcome)
    assert (result.verdict, result.passed) == (verdict, verdict == "right")


def test_a_source_with_the_right_price_does_not_excuse_a_model_that_gave_another():
    result = judge(case(["390 ₽"]), answer("It is 450 ₽.", "Moscow: 390 ₽", by_model=True))
    assert (result.passed, result.missing, result.only_in_sources) == (False, ("390 ₽",), ("390 ₽",))


@pytest.mark.parametrize("must", ["VS-10017", "GSR 120-LI", "390 ₽", "from 10:00"])
def test_a_model_may_leave_codes_and_wording_to_the_source(must):
    outcome = answer("390 roubles, after 10.", "VS-10017 GSR 120-LI: 390 ₽, from 10:00", by_model=True)
    result = judge(case([must]), outcome)
    assert (result.passed, result.only_in_sources) == (True, (must,))


def test_an_answer_given_while_the_model_was_down_does_not_pass():
    assert not judge(case(["390"]), answer("390"), model_error="HTTP 500").passed
