"""Which rows a message names, by the word index alone."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from forjbot_core.language.frequency import commonness
from forjbot_core.search import SearchQuery
from forjbot_core.search.bm25 import NO_IDS, Ids, WordMatches, idf
from forjbot_core.search.confidence import everyday_terms, named_codes
from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.text import fold, words

CARRIED_SHARE = 0.35

_MOST_SUBJECTS = 3
_MOST_TERMS = 60  # a row's terms are the bits of one integer
_WEAKEST_SHARE = 0.4
_SHORTEST_WORD = 3
_SHORTEST_MODEL_NUMBER = 4
_LONGEST_SIZE = 4
_SAYS_NOTHING = 6.0  # the Zipf frequency of "one" and "até", which no stop list has


@dataclass(frozen=True)
class Subject:
    """The rows that hold all of `terms`. Details, such as 43 or XL, only choose among them."""

    holders: dict[str, Ids]  # of each term, in the order typed
    details: dict[str, float] = field(default_factory=dict)  # each with its weight
    detail_holders: dict[str, Ids] = field(default_factory=dict)
    own_terms: frozenset[str] = frozenset()  # the others were carried from an earlier message

    @property
    def ids(self) -> Ids:
        return reduce(_common, self.holders.values())

    @property
    def kind(self) -> "Subject":
        """All that its first term names: people say what a thing is before they say which."""
        term, ids = next(iter(self.holders.items()))
        return Subject({term: ids}, own_terms=self.own_terms & {term})


def subjects_of(query: SearchQuery, matches: WordMatches, earlier: Subject | None) -> list[Subject]:
    """The best first."""
    if lacks_the_code(query, matches):
        return []
    terms = _naming_terms(query, matches)
    details = dict.fromkeys(_details(query, terms), 1.0)
    detail_holders = {detail: matches.rows_with(detail) for detail in details}
    own = [
        Subject({term: matches.rows_with(term) for term in group}, details, detail_holders, frozenset(group))
        for group in _best_groups(terms, matches)
    ]
    if earlier is None:
        return own
    return [_leaning_on(subject, earlier) for subject in own or [Subject({}, details, detail_holders)]]


def lacks_the_code(query: SearchQuery, matches: WordMatches) -> bool:
    """Then any row would be a neighbour of the thing asked for, with a neighbour's price."""
    codes = named_codes(query, matches)
    return bool(codes) and not any(len(matches.rows_with(code.term)) for code in codes)


def _naming_terms(query: SearchQuery, matches: WordMatches) -> list[str]:
    typed = lexemes_of(words(fold(query.subject)))
    empty = everyday_terms() | {term for word, term in typed.items() if commonness(word) >= _SAYS_NOTHING}
    named = [term for term in query.terms if _can_name(term) and term not in empty]
    codes = [code.term for code in query.codes if code.prefix]
    return [term for term in dict.fromkeys([*named, *codes]) if len(matches.rows_with(term))][:_MOST_TERMS]


def _can_name(term: str) -> bool:
    if term[0].isdigit():  # "Makita 4329" is a model, and "до 5000" a budget
        return term.isdigit() and len(term) >= _SHORTEST_MODEL_NUMBER and not term.endswith("00")
    return len(term) >= _SHORTEST_WORD


def _details(query: SearchQuery, naming: list[str]) -> list[str]:
    """Numbers, codes such as 8x160, and short tokens as typed: a size may well be a stop word."""
    numbers = [term for term in query.terms if term[0].isdigit() and term not in naming]
    tokens = (token.strip("?!.,:;()\"'«»") for token in fold(query.subject).lower().split())
    sizes = [f"={token}" for token in tokens if 0 < len(token) <= _LONGEST_SIZE and not token[-1].isdigit()]
    return [*numbers, *(code.term for code in query.codes if not code.prefix), *sizes]


def _best_groups(terms: list[str], matches: WordMatches) -> list[list[str]]:
    """The groups of terms that some row holds, and that no other row holds with one more."""
    if not terms:
        return []
    holders = [matches.rows_with(term) for term in terms]
    ids = np.unique(np.concatenate(holders))
    bits = np.zeros(len(ids), np.int64)
    for place, holding in enumerate(holders):
        bits[ids.searchsorted(holding)] |= 1 << place
    weights = [idf(len(holding), matches.row_count) for holding in holders]
    weighed = {mask: sum(w for at, w in enumerate(weights) if mask >> at & 1) for mask in np.unique(bits).tolist()}
    best: list[int] = []
    for mask in sorted(weighed, key=lambda mask: -weighed[mask]):
        if len(best) == _MOST_SUBJECTS or (best and weighed[mask] < _WEAKEST_SHARE * weighed[best[0]]):
            break
        if not any(mask & other == mask for other in best):
            best.append(mask)
    return [[term for at, term in enumerate(terms) if mask >> at & 1] for mask in best]


def _leaning_on(subject: Subject, earlier: Subject) -> Subject:
    """The earlier terms stay as far as some row has them with the new ones. If the first cannot, the subject is new."""
    ids = subject.ids if subject.holders else None
    kept: dict[str, Ids] = {}
    for term, holding in earlier.holders.items():
        both = holding if ids is None else _common(ids, holding)
        if len(both):
            ids, kept[term] = both, holding
        elif not kept:
            return subject
    if subject.own_terms and next(iter(subject.holders)) == next(iter(kept)):
        return subject  # it names the kind of thing again, so it says all that it means
    details = {detail: weight * CARRIED_SHARE for detail, weight in earlier.details.items()} | subject.details
    return Subject(kept | subject.holders, details, earlier.detail_holders | subject.detail_holders, subject.own_terms)


def _common(first: Ids, second: Ids) -> Ids:
    return np.intersect1d(first, second, assume_unique=True) if len(first) and len(second) else NO_IDS
