"""Finds the days that a question names, in English, Russian and Portuguese."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from forjbot_core.search.text import fold
from memory.recall import date_words as words

MOST_PERIODS = 8

_MONTH = rf"(?P<month>{'|'.join(words.MONTHS)})\b\.?"
_SEASON = rf"(?P<season>{'|'.join(words.SEASONS)})\b"
_DAY = r"[0-3]?\d"
_ORDINAL = r"(?:st|nd|rd|th|o|°|-?го|-?ое|-?е)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_OF_YEAR = rf"(?:,? ?(?:of |de )?{_YEAR})?"
_UNTIL = r"(?: ?[-–] ?| (?:to|and|through|по|до|и|a|e|ate) )"
_DAYS = rf"(?P<day>{_DAY}){_ORDINAL}(?:{_UNTIL}(?P<last_day>{_DAY}){_ORDINAL})?"
_ALONE = r"(?<![\w./-])"

# Most exact first: what one pattern has read, the next does not see.
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"{_ALONE}{_YEAR}-(?P<month>[01]\d)(?:-(?P<day>[0-3]\d))?(?!\d)",
        rf"{_ALONE}(?P<day>{_DAY})(?P<mark>[./-])(?P<month>{_DAY})(?P=mark)(?P<year>(?:19|20)?\d\d)\b(?![./-]\d)",
        rf"{_ALONE}(?P<day>[0-3]\d|\d(?=/))(?P<mark>[./])(?P<month>[0-3]\d)\b(?![./-]\d)",
        rf"\b{_DAYS} ?(?:of |de )?{_MONTH}{_OF_YEAR}",
        rf"\b{_MONTH} ?(?:the )?{_DAYS}\b{_OF_YEAR}",
        rf"\b{_MONTH},? (?:of |de )?{_YEAR}",
        rf"\b{_SEASON},? (?:of )?{_YEAR}",
        # Alone, a month may be a name or a verb: Марта, Marco, may.
        rf"\b(?:{words.BEFORE_A_MONTH})[ -](?:{_MONTH}|(?:the )?{_SEASON})",
        r"\b(?P<season>весной|летом|осенью|зимой)\b",
        rf"\b(?:{words.BEFORE_A_YEAR}) {_YEAR}",
    )
]
_JOINED = re.compile(rf",?{_UNTIL}(?:the )?")
_UNIT = rf"(?P<unit>{'|'.join(words.UNITS)})"
_COUNT = rf"(?:(?P<count>\d{{1,3}}|{'|'.join(words.COUNTS)}) )?"
_AGO = [
    re.compile(rf"\b{_COUNT}{_UNIT} (?:ago|(?:тому )?назад|atras)\b"),
    re.compile(rf"\b(?:ha|faz) {_COUNT}{_UNIT}\b"),
]
_LAST = [re.compile(rf"\b(?:last|past|previous|прошл\w+) {_UNIT}\b"), re.compile(rf"\b{_UNIT} passad[oa]\b")]
_THIS = re.compile(rf"\b(?:this|эт(?:ой|ом|у|от)|n?es[ts][ae]) {_UNIT}\b")
_NEAR_DAY = re.compile(rf"\b(?:{'|'.join(words.NEAR_DAYS)})\b")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(words.WEEKDAYS)})\b")


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    relative: bool = False


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    year: int | None
    month: int
    months: int
    day: int | None = None
    last_day: int | None = None

    def in_year(self, year: int) -> Period:
        """Raises ValueError for a day that does not exist."""
        if self.day is None:
            return _months(year * 12 + self.month - 1, self.months)
        first = date(year, self.month, self.day)
        return Period(first, max(first, first.replace(day=self.last_day or self.day)))


def named_periods(text: str, today: date, years: range) -> list[Period]:
    """A date without a year is taken in each of `years`. "Yesterday" and the like count from `today`."""
    folded = rest = " ".join(fold(text).lower().split())
    mentions: list[_Mention] = []
    for pattern in _CALENDAR:
        for match in list(pattern.finditer(rest)):
            if readings := _readings(match):
                mentions += readings
                rest = rest[: match.start()] + " " * len(match.group()) + rest[match.end() :]
    mentions = sorted(mentions, key=lambda mention: mention.start)[:MOST_PERIODS]
    # In "the week before 9 June" the words count from that date, whose surroundings are searched anyway.
    if mentions:
        return list(dict.fromkeys(_calendar_periods(mentions, folded, years)))
    return [replace(period, relative=True) for period in dict.fromkeys(_relative_periods(folded, today))][:MOST_PERIODS]


def _readings(match: re.Match[str]) -> list[_Mention]:
    """None for numbers that are no date, and two for 03/04, which Americans and others read differently."""
    found = {name: value for name, value in match.groupdict().items() if value}
    year = int(("20" + found["year"])[-4:]) if "year" in found else None
    if "season" in found:
        return [_Mention(*match.span(), year, words.meaning(words.SEASONS, found["season"]), months=3)]
    if "month" not in found:
        return [_Mention(*match.span(), year, month=1, months=12)]
    month = int(found["month"]) if found["month"].isdecimal() else words.meaning(words.MONTHS, found["month"])
    day, last_day = (int(found[name]) if name in found else None for name in ("day", "last_day"))
    orders = [(month, day), (day, month)] if day and found.get("mark") in ("/", "-") else [(month, day)]
    return [_Mention(*match.span(), year, month, 1, day, last_day) for month, day in orders if 1 <= month <= 12]


def _calendar_periods(mentions: list[_Mention], text: str, years: range) -> Iterator[Period]:
    waiting = list(mentions)
    while waiting:
        mention = waiting.pop(0)
        following = waiting.pop(0) if waiting and _JOINED.fullmatch(text, mention.end, waiting[0].start) else None
        # "From 28 May to 3 June 2023" is one period, with one year.
        named_year = mention.year or (following and following.year)
        for year in [named_year] if named_year else years:
            with suppress(ValueError):
                yield _joined(mention, following, year) if following else mention.in_year(year)


def _joined(start: _Mention, end: _Mention, year: int) -> Period:
    first, last = start.in_year(year).first, end.in_year(end.year or year).last
    if last < first and not start.year:  # it runs over New Year
        first = start.in_year(year - 1).first
    return Period(min(first, last), max(first, last))


def _relative_periods(text: str, today: date) -> Iterator[Period]:
    for match in _NEAR_DAY.finditer(text):
        yield _units_back(today, "day", words.meaning(words.NEAR_DAYS, match.group()))
    for match in _WEEKDAY.finditer(text):
        yield _units_back(today, "day", (today.weekday() - words.meaning(words.WEEKDAYS, match.group())) % 7 or 7)
    for patterns, usual_count in ((_AGO, 1), (_LAST, 1), ([_THIS], 0)):
        for match in (match for pattern in patterns for match in pattern.finditer(text)):
            said = match.groupdict().get("count") or str(usual_count)
            count = int(said) if said.isdecimal() else words.meaning(words.COUNTS, said)
            yield _units_back(today, words.meaning(words.UNITS, match["unit"]), count)


def _units_back(today: date, unit: str, count: int) -> Period:
    if unit == "year":
        return _months((today.year - count) * 12, 12)
    if unit == "month":
        return _months(today.year * 12 + today.month - 1 - count, 1)
    if unit == "day":
        return Period(today - timedelta(count), today - timedelta(count))
    monday = today - timedelta(today.weekday(), weeks=count)
    return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6))


def _months(first: int, count: int) -> Period:
    """`first` counts months from the year 0."""
    (year, month), (last_year, last_month) = divmod(first, 12), divmod(first + count - 1, 12)
    days = calendar.monthrange(last_year, last_month + 1)[1]
    return Period(date(year, month + 1, 1), date(last_year, last_month + 1, days))
