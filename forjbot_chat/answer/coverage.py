"""How much of a question a passage or a set of rows accounts for, and what it lacks."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from forjbot_core.language.bounds import bounds_in
from forjbot_core.language.frequency import commonness
from forjbot_core.search import SearchQuery
from forjbot_core.search.confidence import everyday_terms
from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.text import fold, words
from forjbot_core.search.things import thing_scores

_MOST_WORDS = 40
_COMMONEST = 6.5
_LIGHTEST, _HEAVIEST, _OF_A_NUMBER = 0.5, 3.5, 2.0
_MANNER_SHARE = 0.2
_SHORTEST_THING = 3


@dataclass(frozen=True)
class Word:
    typed: str
    term: str
    weight: float
    is_thing: bool  # an answer without it is about something else
    is_exact: bool = False  # a code or a long number, which nothing can paraphrase


def rarity(word: str) -> float:
    return _OF_A_NUMBER if word[0].isdigit() else min(max(_COMMONEST - commonness(word), _LIGHTEST), _HEAVIEST)


class Asked:
    """A question's words, each weighed by how much it says."""

    def __init__(self, query: SearchQuery) -> None:
        typed = words(fold(query.subject))
        terms = lexemes_of(typed)
        units = {after for before, after in pairwise(typed) if before[0].isdigit()}
        content = [word for word in dict.fromkeys(typed) if terms[word] in query.terms][:_MOST_WORDS]
        plain = {word for word in content if terms[word] in everyday_terms() or len(word) < _SHORTEST_THING}
        scores = thing_scores([word for word in content if word.isalpha() and word not in plain])
        limits = {term for bound in bounds_in(fold(query.subject)) for term in words(bound.digits)}
        coded = {code.term for code in query.codes if code.founds_family and code.digits > 1}
        self.words = []
        for word in content:
            is_exact = word.isdigit() and word not in limits and _identifies(word, coded)
            is_thing = is_exact or (scores.get(word, 0) > 0 and not (word in units and len(word) < 8))
            share = 1.0 if is_thing or (word[0].isdigit() and word not in limits) else _MANNER_SHARE
            self.words.append(Word(word, terms[word], rarity(word) * share, is_thing, is_exact))

    def coverage(self, terms: Collection[str]) -> float:
        """From 0 to 1. A word that the text holds counts in full, whatever its kind."""
        held = sum(self.held_weight(word) for word in self.words if word.term in terms)
        return held / (held + sum(word.weight for word in self.words if word.term not in terms)) if held else 0.0

    def lacking(self, terms: Collection[str]) -> list[Word]:
        return [word for word in self.words if word.is_thing and word.term not in terms]

    @staticmethod
    def held_weight(word: Word) -> float:
        return word.weight if word.term in everyday_terms() else rarity(word.typed)


def _identifies(number: str, codes: set[str]) -> bool:
    return (len(number) >= 4 and not number.endswith("00")) or any(number in code for code in codes)
