"""The word leg: exact BM25 for every row of a scope that holds a query term."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forjbot_core.search.query import SearchQuery
from forjbot_core.search.scope import Scope, read_binary

K1 = 1.2
B = 0.75

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]
NO_IDS: Ids = np.empty(0, np.int64)
# A posting is eight bytes: five of the row's id, then these.
_COUNTS = np.dtype({"names": ["occurrences", "length"], "formats": ["u1", ">u2"], "offsets": [5, 6], "itemsize": 8})
# An array with a slot for every id is faster than sorting the postings, until it is this sparse.
_SLOTS_A_POSTING = 32

# One statement, so that the statistics and the postings are of one moment.
POSTINGS = """
SELECT NULL, NULL, sum(row_count), sum(word_count)::bigint FROM search_segment
WHERE kind = %(kind)s AND scope_id = %(scope_id)s
UNION ALL
SELECT term, (
    SELECT string_agg(postings, '') FROM search_postinglist list
    WHERE scope_id = %(scope_id)s AND list.term = wanted.term AND kind = %(kind)s
), NULL, NULL FROM unnest(%(terms)s::text[]) wanted(term)
"""


@dataclass(frozen=True)
class WordMatches:
    row_count: int  # of the whole scope
    ids: Ids  # ascending
    scores: Scores
    holders: dict[str, Ids]  # the rows that hold each term, ascending

    def rows_with(self, term: str) -> Ids:
        return self.holders.get(term, NO_IDS)

    def holds(self, ids: Ids, terms: Iterable[str]) -> NDArray[np.bool_]:
        """For each row, whether it holds any of the terms."""
        held = np.zeros(len(ids), bool)
        for rows in filter(len, map(self.rows_with, terms)):
            held |= rows.take(rows.searchsorted(ids), mode="clip") == ids
        return held


def match_words(scope: Scope, query: SearchQuery) -> WordMatches:
    scored = {*query.terms, *query.implied_terms, *(code.term for code in query.codes)}
    wanted = {*scored, *(code.family for code in query.codes if code.family)}
    rows = read_binary(POSTINGS, {**scope.lookup, "terms": sorted(wanted)})
    row_count, word_count = next(row[2:] for row in rows if row[0] is None)
    holders, ids, scores = {}, [], []
    for term, packed, _, _ in rows:
        if packed is None:
            continue
        holders[term] = np.frombuffer(packed, ">i8") >> 24
        if term in scored:
            ids.append(holders[term])
            scores.append(_term_scores(np.frombuffer(packed, _COUNTS), row_count, word_count))
    if not ids:
        return WordMatches(row_count or 0, NO_IDS, np.empty(0), holders)
    summed = _sum_by_id(ids, scores)
    for holding in holders.values():
        holding.sort(kind="stable")  # fast on runs that are already sorted
    return WordMatches(row_count, *summed, holders)


def _term_scores(postings: NDArray[np.void], row_count: int, word_count: int) -> Scores:
    # In place: for a common term, allocating each intermediate array costs more than the arithmetic.
    scores = postings["length"] * (K1 * B * row_count / max(word_count, 1))
    scores += K1 * (1 - B)
    scores /= postings["occurrences"]
    scores += 1
    return np.divide(idf(len(postings), row_count) * (K1 + 1), scores, out=scores)


def idf(holding: int, row_count: int) -> float:
    return math.log(1 + (row_count - holding + 0.5) / (holding + 0.5))


def _sum_by_id(ids: list[Ids], scores: list[Scores]) -> tuple[Ids, Scores]:
    first, last = min(part.min() for part in ids), max(part.max() for part in ids)
    if last - first > _SLOTS_A_POSTING * sum(map(len, ids)):
        distinct, places = np.unique(np.concatenate(ids), return_inverse=True)
        return distinct, np.bincount(places, np.concatenate(scores)).astype(np.float64, copy=False)
    totals = np.zeros(last - first + 1)
    for part, values in zip(ids, scores, strict=True):
        np.add.at(totals, part - first, values)
    found = np.flatnonzero(totals > 0)
    return found + first, totals[found]
