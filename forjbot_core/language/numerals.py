"""Numbers as people spell them out, by Unicode's rules for each language."""

from contextlib import suppress
from functools import cache, lru_cache

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from forjbot_core.language.detection import NAMES

LARGEST_SPELT = 1_000_000


@lru_cache(maxsize=1000)
def spellings(number: int) -> frozenset[str]:
    """In every known language and inflection, ordinals too: "forty-two", "сорока двух", "vigésimo"."""
    found: set[str] = set()
    for language in NAMES if number <= LARGEST_SPELT else ():
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
            with suppress(RbnfError, ValueError):  # not every language has rules for every ordinal
                found.update(_engine(language).format_number(number, purpose).text_by_ruleset.values())
    return frozenset(found)


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)
