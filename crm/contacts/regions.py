"""Which countries' local phone formats a bot's people write."""

import re
from functools import cache
from importlib.resources import files

_COUNTRIES_OF_A_LANGUAGE = {"ru": ["RU"], "pt": ["BR", "PT"], "en": ["US", "GB"]}
_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)


def regions_for(language: str, time_zone: str, text: str = "") -> list[str]:
    """Most likely first. The time zone tells Brazil from Portugal, and Kazakhstan from Russia."""
    by_language = _COUNTRIES_OF_A_LANGUAGE.get(language, [])
    by_zone = _countries_by_zone().get(time_zone)
    if by_zone in by_language and language == "pt":
        by_language = []  # a Brazilian mobile without its area code reads as a Portuguese one
    by_script = "RU" if _CYRILLIC.search(text) else None
    return list(dict.fromkeys(filter(None, [by_zone, by_script, *by_language])))


@cache
def _countries_by_zone() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    return {row[2]: row[0] for row in rows}
