"""Decides whether a row really matches: ranks alone always give a winner.

Two signs add up. Closeness is the cosine on the model's own scale, 0 for unrelated texts and 1 for a typical answer.
Coverage is the IDF-weighted share of the question's terms that the row holds.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forjbot_core.language.detection import language_of, languages_differ
from forjbot_core.search.bm25 import Ids, Scores, WordMatches, idf
from forjbot_core.search.codes import Code
from forjbot_core.search.courtesy import EVERYDAY_WORDS, REFERENCE_WORDS
from forjbot_core.search.legs import LegScores
from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.query import SearchQuery

BOTH_SIGNS = 1.0
COVERAGE_ALONE = 0.45
CLOSENESS_ALONE = 0.65
# Across languages no word can agree, so their absence says nothing against the row.
CLOSENESS_ACROSS_LANGUAGES = 0.52
CLOSENESS_WITHOUT_TERMS = 0.85

# IDF is counted as if the scope had this many more rows: in two documents, no word is common.
IMAGINED_ROWS = 20
EVERYDAY_WEIGHT = 0.3
SPECIFIC_DIGITS = 3
ARTICLE_NUMBER_DIGITS = 5
ARTICLE_QUESTION_TERMS = 3


def everyday_terms() -> frozenset[str]:
    return _terms_of(*EVERYDAY_WORDS)


def named_codes(query: SearchQuery, matches: WordMatches) -> list[Code]:
    """The query's product codes: what can hardly be anything else, or starts as the scope's own codes do."""
    return [code for code in query.codes if code.family and code.digits >= 2 and _is_named(code, query, matches)]


def _is_named(code: Code, query: SearchQuery, matches: WordMatches) -> bool:
    word = code.prefix.lower()
    if not code.prefix.isupper() and not lexemes_of([word])[word]:
        return False  # "до 5000"
    if len(matches.rows_with(code.family)):
        return True
    if code.spaced or _cites_reference(query):
        return False
    return code.prefix.isupper() or code.digits >= SPECIFIC_DIGITS


def judge(query: SearchQuery, legs: LegScores, positions: Ids, rows: Sequence[Any]) -> list[bool]:
    """Whether each row matches. `positions` are the rows' places in the arrays of `legs`."""
    return judge_closeness(query, legs.matches, legs.ids[positions], legs.closeness[positions], rows)


def judge_closeness(
    query: SearchQuery, matches: WordMatches, ids: Ids, closeness: Scores, rows: Sequence[Any]
) -> list[bool]:
    if not query.has_subject:
        # "Who are you?" has only stop words, yet a list of common questions may hold that very one.
        return ((closeness >= CLOSENESS_WITHOUT_TERMS) & query.is_stop_word_question).tolist()
    coverage = _coverage(query.terms, matches, ids)
    if query.question_terms.keys() - everyday_terms():  # a bare "How much?" is about what came before it
        coverage = np.maximum(coverage, _coverage(query.question_terms, matches, ids))
    with_vector = (closeness + coverage >= BOTH_SIGNS) | (closeness >= CLOSENESS_ALONE)
    relevant = np.where(np.isnan(closeness), coverage >= COVERAGE_ALONE, with_vector)
    for at in np.flatnonzero(~relevant & (closeness >= CLOSENESS_ACROSS_LANGUAGES)).tolist():
        relevant[at] = languages_differ(language_of(query.subject), language_of(rows[at].search_text()))
    return _require_codes(query, matches, ids, relevant).tolist()


def _coverage(terms: Collection[str], matches: WordMatches, ids: Ids) -> Scores:
    everyday = everyday_terms()
    weights = np.array(
        [
            idf(max(len(matches.rows_with(term)), 1), matches.row_count + IMAGINED_ROWS)
            * (EVERYDAY_WEIGHT if term in everyday else 1)
            for term in terms
        ]
    )
    return weights @ np.array([matches.holds(ids, [term]) for term in terms]) / weights.sum()


def _require_codes(
    query: SearchQuery, matches: WordMatches, ids: Ids, relevant: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """No row answers a question about a code that the scope lacks, and a sibling code's row never does."""
    codes = named_codes(query, matches)
    terms = [code.term for code in codes] or _article_numbers(query)
    if not terms:
        return relevant
    if not any(len(matches.rows_with(term)) for term in terms):
        return np.zeros(len(ids), bool)
    sibling = matches.holds(ids, [code.family for code in codes]) & ~matches.holds(ids, terms)
    return (relevant & ~sibling) | matches.holds(ids, [code.term for code in codes if code.digits >= SPECIFIC_DIGITS])


def _article_numbers(query: SearchQuery) -> list[str]:
    """A long number that is not round, in a question about little else."""
    if len(query.terms) > ARTICLE_QUESTION_TERMS or _cites_reference(query):
        return []
    return [term for term in query.terms if term.isdigit() and len(term) >= ARTICLE_NUMBER_DIGITS and term[-2:] != "00"]


def _cites_reference(query: SearchQuery) -> bool:
    return not _terms_of(*REFERENCE_WORDS).isdisjoint(query.terms)


@cache
def _terms_of(*words: str) -> frozenset[str]:
    return frozenset(lexemes_of(words).values())
