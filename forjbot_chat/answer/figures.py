"""Reads the numbers, amounts, codes and phone numbers of a line of prose or a table's cell."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto

from forjbot_core.language import money
from forjbot_core.search.codes import find_codes
from forjbot_core.search.text import fold
from rag.rows.numbers import column_numbers

_SMALLEST_BARE_AMOUNT = 100
_LOOK_BACK = 40
_WIDEST_RANGE = 20  # times; "42-5490 ₽" is a size and a price

# One character for one, so that positions hold in the text as written.
_PLAIN = str.maketrans("\u00a0\u2007\u2009\u202f*`‐‑‒–−’", "      -----'")
_UPPER, _LETTER, _END = "[A-ZА-ЯЁ]", r"[^\W\d_]", money.NO_LETTER_AFTER
_DATE_OR_TIME = (
    r"(?:\d{4}-[01]\d-[0-3]\d(?:T[\d:.]{5,15})?|[0-3]?\d(?P<mark>[./-])[0-3]?\d(?P=mark)(?:19|20)?\d\d"
    r"|[0-2]?\d[:h][0-5]\d(?::\d\d)?)(?![.-]?\d{3}|\d)"
)
_PHONE = (
    r"(?:(?:\d{4}[ -]){3}\d{4}|\d{10,}|(?:(?:\+?7|8)[ -]?)?(?:\(\d{3}\)|\d{3})[ -]?\d{3}[ -]?\d\d[ -]?\d\d"
    r"|\+\d(?:[ ().-]{0,2}\d){8,14}|(?:8[ -]?800|0[38]00)(?:[ -]?\d){7}|(?:8 ?)?\(\d{2,5}\) ?\d(?:[ -]?\d){5,8}"
    r"|\d\d 9\d{4}-\d{4}|\d{3}-\d\d-\d\d|\d{3}\.\d{3}\.\d{4}|0\d{4,})(?!\d)"
)
_CODE = (
    rf"(?![xх]\d|(?i:{money.SIGN})\d)"
    rf"(?:(?:{_UPPER}{{1,12}}[-_]){{1,3}}{_UPPER}{{0,12}}\d|{_LETTER}{{1,3}}[-_]\d{{3}}|{_LETTER}{{1,20}}\d"
    rf"|(?:{_UPPER}{{2,4}} )?\d{{2,12}}(?:-{_UPPER}{{2}}|(?![XХ]){_UPPER}{{1,4}}\d))"
    r"(?:[^\W_]|[-_](?=[^\W_])|\.(?=\d))*"
)
_NUMBER = (
    rf"(?:{money.NO_LETTER_BEFORE}(?P<sign>{money.SIGN}) {{0,3}})?"
    r"(?P<digits>[1-9]\d{0,2}(?:[ ']\d{3}(?!\d)){1,4}(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
    rf"(?: ?(?P<scale>{money.SCALE}){_END})?"
    # In "2 R$ 949" the sign belongs to the next number.
    rf"(?:(?(sign)(?: (?=[a-zа-я]{{3}}))|(?: de)? {{0,3}})(?!(?:R?\$|US\$) ?\d)(?P<currency>{money.CURRENCY}){_END}"
    rf"(?:\.? (?:e |and )?(?P<cents>\d\d?) ?(?:{money.CENTS}){_END})?"
    rf"|(?(sign)(?!)| {{0,3}})(?:(?P<percent>{money.PERCENT})|(?P<specification>{money.SPECIFICATION})"
    rf"|(?P<quantity>{money.QUANTITY})){_END})?"
)
_FIGURE = re.compile(rf"(?<![^\W_])(?:(?P<date>{_DATE_OR_TIME})|(?P<phone>{_PHONE})|(?P<code>{_CODE}))|(?i:{_NUMBER})")
_CODE_PREFIX = re.compile(rf"\b({_UPPER}{{2,4}})[ —]\Z")
_RANGE = re.compile(rf"-| (?:{money.RANGE_WORD}) ", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_WITH_CENTS = re.compile(r"\d+,\d\d|(?:3[2-9]|[4-9]\d)\.\d\d")  # 15.03 is a date, and 9.30 a time
_AFTER_PRICE_WORD = re.compile(r"[ :=—-]*(?:\w{1,6} ){0,2} *")
_WORD_FOLLOWS = re.compile(r"[ -]*[\w×]")


class Kind(Enum):
    CODE = auto()
    MONEY = auto()
    NUMBER = auto()  # nothing says what it is, and it could well be a price
    COUNT = auto()  # small, or a year
    QUANTITY = auto()
    SPECIFICATION = auto()
    PERCENT = auto()


@dataclass(frozen=True)
class Figure:
    written: str
    kind: Kind
    value: Decimal = Decimal(0)
    currency: str = ""
    terms: frozenset[str] = frozenset()  # its spellings as a code
    rough: bool = False


def read_figures(text: str) -> list[Figure]:
    plain = text.translate(_PLAIN)
    found = [(match, figure) for match in _FIGURE.finditer(plain) if (figure := _figure(match, text))]
    figures = [figure for _, figure in found]
    for at in range(1, len(found)):
        (left, start), (right, end) = found[at - 1 : at + 1]
        if left["digits"] and right["digits"] and _RANGE.fullmatch(plain, left.end(), right.start()):
            figures[at - 1 : at + 1] = _as_range(start, end, left, right)
    return figures


def digits_term(written: str) -> str:
    """A phone number is the same with and without its country's prefix."""
    digits = re.sub(r"\D", "", written)
    return f"#{digits[-10:] if len(digits) <= 13 else digits}"


def _figure(match: re.Match[str], text: str) -> Figure | None:
    written = text[match.start() : match.end()]
    if match["phone"]:
        return Figure(written, Kind.CODE, terms=frozenset([digits_term(written)]))
    if match["code"]:
        return _code(written)
    if match["date"] or not match["digits"].isascii() or (number := column_numbers([match["digits"]])[0]) is None:
        return None
    value = Decimal(str(number)) * _scale(match) + Decimal(match["cents"] or 0) / 100
    before = match.string[max(0, match.start() - _LOOK_BACK) : match.start()]
    currency = money.currency_code(match["sign"] or match["currency"] or "")
    kind = Kind.MONEY if currency else _kind(match, value, before)
    prefix = _CODE_PREFIX.search(before)
    if kind is Kind.NUMBER and written.isdigit() and prefix and prefix[1] not in money.CODE_LABELS:
        written = text[match.start() - len(prefix[0]) : match.end()]
        return Figure(written, kind, value, terms=_code_terms(written))  # "VS 10001", or just "НДС 1200"
    return Figure(written, kind, value, currency, rough=bool(money.ROUGHLY.search(before)))


def _code(written: str) -> Figure | None:
    """Not "B2B", "A4" or "MP3"."""
    if sum(map(str.isdigit, written)) < 2 and not (written.isupper() and len(written) > 4):
        return None
    terms = _code_terms(written)
    return Figure(written, Kind.CODE, terms=terms) if terms else None


def _code_terms(written: str) -> frozenset[str]:
    codes = find_codes(fold(written))
    if not codes:
        return frozenset()
    digits = max(code.digits for code in codes)
    longest = max(codes, key=lambda code: len(code.term))
    return frozenset(
        [longest.term, *(code.term for code in codes if code.whole and code.prefix and code.digits == digits)]
    )


def _scale(match: re.Match[str]) -> int:
    return money.scale_of(match["scale"]) if match["scale"] else 1


def _kind(match: re.Match[str], value: Decimal, before: str) -> Kind:
    for kind in (Kind.PERCENT, Kind.SPECIFICATION, Kind.QUANTITY):
        if match[kind.name.lower()]:
            return kind
    priced = any(_AFTER_PRICE_WORD.fullmatch(before, word.end()) for word in money.PRICE_WORD.finditer(before))
    if value < _SMALLEST_BARE_AMOUNT and not _WITH_CENTS.fullmatch(match["digits"]):
        return (
            Kind.MONEY if priced and value >= 10 and not _WORD_FOLLOWS.match(match.string, match.end()) else Kind.COUNT
        )
    if _YEAR.fullmatch(match[0]) and not (priced and money.IN_A_YEAR.search(before) is None):
        return Kind.COUNT
    return Kind.MONEY if priced else Kind.NUMBER


def _as_range(start: Figure, end: Figure, left: re.Match[str], right: re.Match[str]) -> list[Figure]:
    """In "5-7 тыс. руб" the end speaks for both."""
    if left[0] != left["digits"]:
        return [start, end]
    if end.kind is Kind.NUMBER and left.string[left.end()] == "-":  # or one code, such as 4002-8922
        terms = frozenset([digits_term(left[0] + right[0])])
        start, end = replace(start, terms=start.terms or terms), replace(end, terms=terms)
    value = start.value * _scale(right) if start.value * _scale(right) < end.value else start.value
    if value < end.value <= value * _WIDEST_RANGE and end.kind is not Kind.COUNT:
        start = replace(start, kind=end.kind, value=value, currency=end.currency)
    return [start, end]
