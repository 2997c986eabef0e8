"""Turning the days that people name ("завтра", "on Friday", "daqui a 2 semanas") into dates."""

import calendar
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from memory.language.words import clause_around, plain

_DAYS = {
    r"послезавтра|(?:the )?day after tomorrow|depois de amanha": 2,
    r"позавчера|(?:the )?day before yesterday|anteontem": -2,
    r"завтра|tomorrow|amanha": 1,
    r"вчера|yesterday|last night|ontem": -1,
    r"сегодня|today|tonight|hoje": 0,
}
_WEEKDAYS = (
    r"понедельник[ау]?|monday|segunda[- ]feira|(?<=na )segunda(?! vez)",
    r"вторник[ау]?|tuesday|terca(?:[- ]feira)?",
    r"сред[ауые]|wednesday|quarta[- ]feira|(?<=na )quarta(?! vez)",
    r"четверг[ау]?|thursday|quinta[- ]feira|(?<=na )quinta(?! vez)",
    r"пятниц[ауые]|friday|sexta(?:[- ]feira)?",
    r"суббот[ауые]|saturday|sabado",
    r"воскресень[еяю]|sunday|domingo",
)
_MONTHS = (
    "января|january|jan|janeiro",
    "февраля|february|feb|fevereiro",
    "марта|march|marco",
    "апреля|april|apr|abril",
    "мая|may|maio",
    "июня|june|junho",
    "июля|july|julho",
    "августа|august|aug|agosto",
    "сентября|september|sept?|setembro",
    "октября|october|oct|outubro",
    "ноября|november|nov|novembro",
    "декабря|december|dec|dezembro",
)
_IN_MONTHS = tuple(re.sub(r"[яа]\|", "е|", names, count=1) for names in _MONTHS)  # в январе
_NUMBERS = (
    "один|одну|a|an|one|um|uma",
    "два|две|пару|two|a couple of|dois|duas",
    "три|three|tres",
    "четыре|four|quatro",
    "пять|five|cinco",
    "шесть|six|seis",
    "семь|seven|sete",
    "восемь|eight|oito",
    "девять|nine|nove",
    "десять|ten|dez",
)
_UNITS = (
    r"день|дня|дней|days?|dias?",
    r"недел[юиье]|weeks?|semanas?",
    r"месяц(?:а|ев|е)?|months?|mes(?:es)?",
    r"год[ау]?|лет|years?|anos?",
)
_DAY, _WEEK, _MONTH, _YEAR = range(4)
_NEXT = r"следующ\w+|next|proxim[oa]"
_LAST = r"прошл\w+|last"
_LEAD = r"(?:(?:во?|на|on|this|n[oa]|nest[ae]|ness[ae]) )?(?:эт(?:от|у|о) )?"
_AMOUNT = rf"(?:(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) )?(?P<unit>{'|'.join(_UNITS)})"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})"
_DAY_NUMBER = r"(?P<day>\d{1,2})(?:st|nd|rd|th|-?го|º)?"
_YEAR_NUMBER = r"(?:,? (?:de )?(?P<year>(?:19|20)\d\d)(?: года)?)?"
_HABIT = re.compile(r"(?:every|each|кажд\w+|по|tod[oa])\s+$")
_LONGEST_CLAUSE = 200
_PAST_TENSE = re.compile(r"\b(?:был[аои]?|was|were|had|went|did|foi|fui|tive|fiz)\b")


@dataclass(frozen=True)
class NamedDay:
    start: int
    end: int
    day: date  # of a period, its last day
    label: str  # 2026-03-11, 2026-03 or 2026
    relative: bool  # it means nothing without the day of writing; a bare weekday may be a habit or a name


def find_days(text: str, today: date) -> list[NamedDay]:
    """The days that a text in NFC names, in its order. `today` is when it was written."""
    # Letter by letter, so that positions hold for the original.
    folded = "".join(plain(letter)[:1] or " " for letter in text)
    found: list[NamedDay] = []
    for pattern, resolve, relative in _RULES:
        for match in pattern.finditer(folded):
            taken = any(match.start() < other.end and other.start < match.end() for other in found)
            if taken or _HABIT.search(folded[max(0, match.start() - 12) : match.start()]):
                continue
            try:
                day, label = resolve(match, today)
            except (ValueError, OverflowError):
                continue  # such as 31 February
            is_relative = relative or bool(re.search(rf"{_NEXT}|{_LAST}|passad|que vem", match[0]))
            found.append(NamedDay(match.start(), match.end(), day, label, is_relative))
    return sorted(found, key=lambda named: named.start)


def make_absolute(text: str, today: date, *, relative_only: bool = False) -> tuple[str, date | None]:
    """The text with dates in place of the days it names, and the last of those dates."""
    text = unicodedata.normalize("NFC", text)
    days = [named for named in find_days(text, today) if named.relative or not relative_only]
    for named in reversed(days):
        text = text[: named.start] + named.label + text[named.end :]
    return text, max((named.day for named in days), default=None)


def annotate_days(text: str, today: date) -> str:
    """The text with a date after each day it names. A lone weekday, as in "Black Friday", gets none."""
    text = unicodedata.normalize("NFC", text)
    for named in reversed(find_days(text, today)):
        if named.relative or " " in text[named.start : named.end]:
            text = f"{text[: named.end]} ({named.label}){text[named.end :]}"
    return text


def months_named(text: str) -> set[int]:
    found = re.findall(rf"\b{_MONTH_NAME}\b", plain(text))
    return {_index(_MONTHS, name) + 1 for name in found}


def _index(options: tuple[str, ...], word: str) -> int:
    return next(position for position, option in enumerate(options) if re.fullmatch(option, word))


def _is_in_the_past(match: re.Match[str]) -> bool:
    """By the day's own clause: in "it was broken, and he comes on Friday" it is not."""
    near = max(0, match.start() - _LONGEST_CLAUSE)
    text = match.string[near : match.end() + _LONGEST_CLAUSE]
    start, end = clause_around(text, match.start() - near)[0], clause_around(text, match.end() - near - 1)[1]
    return bool(_PAST_TENSE.search(text[start:end]))


def _exact(day: date) -> tuple[date, str]:
    return day, day.isoformat()


def _shift(today: date, unit: int, count: int) -> tuple[date, str]:
    """A month or a year away is no particular day."""
    if unit in (_DAY, _WEEK):
        return _exact(today + timedelta(days=count * (7 if unit == _WEEK else 1)))
    if unit == _YEAR:
        return date(today.year + count, 12, 31), str(today.year + count)
    year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
    return date(year, month + 1, calendar.monthrange(year, month + 1)[1]), f"{year}-{month + 1:02}"


def _near_day(match: re.Match[str], today: date) -> tuple[date, str]:
    return _shift(today, _DAY, list(_DAYS.values())[_index(tuple(_DAYS), match[0])])


def _counted(match: re.Match[str], today: date) -> tuple[date, str]:
    word = match["count"] or "1"
    count = int(word) if word.isdecimal() else _index(_NUMBERS, word) + 1
    return _shift(today, _index(_UNITS, match["unit"]), count if match.groupdict().get("ahead") else -count)


def _adjacent_period(match: re.Match[str], today: date) -> tuple[date, str]:
    unit, step = _index(_UNITS, match["unit"]), -1 if re.search(rf"{_LAST}|passad", match[0]) else 1
    if unit != _WEEK:
        return _shift(today, unit, step)
    monday = today + timedelta(days=7 * step - today.weekday())
    sunday = monday + timedelta(days=6)
    return sunday, f"{monday}/{sunday}"


def _weekday(match: re.Match[str], today: date) -> tuple[date, str]:
    weekday = next(position for position in range(7) if match[f"day{position}"])
    ahead = re.search(_NEXT, match[0])
    if re.search(rf"{_LAST}|passad", match[0]) or (not ahead and _is_in_the_past(match)):
        return _exact(today - timedelta(days=(today.weekday() - weekday) % 7 or 7))
    if "следующ" in match[0] or match["next_week"]:  # in Russian, that day of next week
        return _exact(today + timedelta(days=7 - today.weekday() + weekday))
    return _exact(today + timedelta(days=(weekday - today.weekday()) % 7 or 7))


def _calendar_day(match: re.Match[str], today: date) -> tuple[date, str]:
    month = int(match["month"]) if match["month"].isdecimal() else _index(_MONTHS, match["month"]) + 1
    if match["year"]:
        return _exact(date(int(match["year"]), month, int(match["day"])))
    day = date(today.year, month, int(match["day"]))
    if _is_in_the_past(match):
        return _exact(day if day <= today else day.replace(year=today.year - 1))
    # With no year and no tense, a day of the last two months is the one that has just passed.
    return _exact(day if day >= today - timedelta(days=60) else day.replace(year=today.year + 1))


def _named_month(match: re.Match[str], today: date) -> tuple[date, str]:
    ahead = (_index(_IN_MONTHS, match["month"]) + 1 - today.month) % 12
    return _shift(today, _MONTH, ahead - 12 if ahead and _is_in_the_past(match) else ahead)


def _rule(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w'-])")


_ANY_WEEKDAY = "|".join(f"(?P<day{position}>{names})" for position, names in enumerate(_WEEKDAYS))
_PERIOD = rf"(?P<unit>{'|'.join(_UNITS[_WEEK:])})"
_RULES: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], tuple[date, str]], bool]] = [
    (_rule(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"), _calendar_day, False),
    (_rule(r"(?P<day>\d{1,2})\.(?P<month>\d\d)\.(?P<year>\d{4})"), _calendar_day, False),
    (_rule(rf"{_LEAD}(?:dia |the )?{_DAY_NUMBER} (?:de |of )?{_MONTH_NAME}{_YEAR_NUMBER}"), _calendar_day, False),
    (_rule(rf"{_LEAD}{_MONTH_NAME} (?:the )?{_DAY_NUMBER}{_YEAR_NUMBER}"), _calendar_day, False),
    (_rule(rf"(?:в|in|em) (?P<month>{'|'.join(_IN_MONTHS)})(?!,? (?:de )?\d)"), _named_month, False),
    (_rule("|".join(_DAYS)), _near_day, True),
    (_rule(rf"(?P<ahead>через|in|daqui a|em|dentro de) {_AMOUNT}"), _counted, True),
    (_rule(rf"{_AMOUNT} (?:назад|ago|atras)"), _counted, True),
    (
        _rule(
            rf"{_LEAD}(?:(?:{_NEXT}|{_LAST}) )?(?:{_ANY_WEEKDAY})(?: passad[oa]| que vem)?"
            r"(?P<next_week> на следующей неделе| next week| da semana que vem)?"
        ),
        _weekday,
        False,
    ),
    (_rule(rf"{_LEAD}(?:{_NEXT}|{_LAST}) {_PERIOD}"), _adjacent_period, True),
    (_rule(rf"{_LEAD}{_PERIOD} (?:que vem|passad[oa])"), _adjacent_period, True),
]
