"""Words of time in English, Russian and Portuguese: patterns in lower case without accents, and what each means."""

import re
from collections.abc import Mapping
from typing import TypeVar

Meaning = TypeVar("Meaning")

MONTHS = {
    "january|jan|январ[ьяеюи]|янв|janeiro": 1,
    "february|feb|феврал[ьяеюи]|февр?|fevereiro|fev": 2,
    "march|mar|март[аеу]?|marco": 3,
    "april|apr|апрел[ьяеюи]|апр|abril|abr": 4,
    "may|ма[йяею]|maio": 5,
    "june|jun|июн[ьяеюи]|junho": 6,
    "july|jul|июл[ьяеюи]|julho": 7,
    "august|aug|август[аеу]?|авг|agosto": 8,
    "september|sept?|сентябр[ьяеюи]|сент?|setembro": 9,
    "october|oct|октябр[ьяеюи]|окт|outubro": 10,
    "november|nov|ноябр[ьяеюи]|нояб?|novembro": 11,
    "december|dec|декабр[ьяеюи]|дек|dezembro": 12,
}
# By first month, in the north. Portuguese is left out: its speakers live on both sides of the equator.
SEASONS = {
    "winter|зим(?:а|ой|ы)": 0,
    "spring|весн(?:а|ой|ы)": 3,
    "summer|лет(?:о|ом|а)": 6,
    "autumn|fall|осен(?:ь|ью|и)": 9,
}
BEFORE_A_MONTH = (
    "in|of|during|since|until|from|to|between|and|before|after|around|last|this|early|mid|late"
    "|в|за|с|до|по|после|начале|середине|конце|прошлом|em|de|desde|ate|entre|durante"
)
BEFORE_A_YEAR = "in|of|during|since|year|в|за|em|ano de|desde"
UNITS = {
    "weekends?|выходны[ех]|fi(?:m|nal) de semana": "weekend",
    "days?|день|дня|дней|dias?": "day",
    "weeks?|недел[яюиеь]|semanas?": "week",
    "months?|месяц(?:а|е|ев)?|mes(?:es)?": "month",
    "years?|год[ау]?|лет|anos?": "year",
}
COUNTS = {
    "an?|one|один|одну|uma?": 1,
    "two|couple(?: of)?|дв[ае]|пару|dois|duas": 2,
    "three|few|три|несколько|tres|alguns|algumas": 3,
    "four|четыре|quatro": 4,
    "five|пять|cinco": 5,
    "six|шесть|seis": 6,
    "seven|семь|sete": 7,
    "eight|восемь|oito": 8,
    "nine|девять|nove": 9,
    "ten|десять|dez": 10,
}
NEAR_DAYS = {
    r"day before yesterday|позавчера\w*|anteontem|antes de ontem": 2,
    r"yesterday|last night|вчера\w*|ontem": 1,
    r"today|this morning|сегодня\w*|hoje": 0,
}
WEEKDAYS = {
    "monday|понедельник|segunda[ -]feira": 0,
    "tuesday|вторник|terca(?:[ -]feira)?": 1,
    "wednesday|в среду|прошлую среду|quarta[ -]feira": 2,
    "thursday|четверг|quinta[ -]feira": 3,
    "friday|пятниц[ау]|sexta[ -]feira": 4,
    "saturday|суббот[ау]|sabado": 5,
    "sunday|воскресенье|domingo": 6,
}


def meaning(table: Mapping[str, Meaning], word: str) -> Meaning:
    """Of a word that one of the table's patterns has matched."""
    return next(value for pattern, value in table.items() if re.fullmatch(pattern, word))
