"""The word leg: exact BM25 for every row of a scope that holds a query term."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forjbot_core.search.query import SearchQuery
from forjbot_core.search.scope import Scope, run_sql

K1 = 1.2
B = 0.75

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]
NO_IDS: Ids = np.empty(0, np.int64)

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
    rows = run_sql(POSTINGS, {**scope.lookup, "terms": sorted(wanted)})
    row_count, word_count = next(row[2:] for row in rows if row[0] is None)
    holders, ids, scores = {}, [], []
    for term, packed, _, _ in rows:
        if packed is None:
            continue
        postings = np.frombuffer(packed, ">i8").astype(np.int64)
        postings.sort(kind="stable")
        holders[term] = postings >> 24
        if term in scored:
            occurrences, lengths = postings >> 16 & 0xFF, postings & 0xFFFF
            saturation = K1 * (1 - B) + lengths * (K1 * B * row_count / max(word_count, 1))
            weight = idf(len(postings), row_count) * (K1 + 1)
            ids.append(holders[term])
            scores.append(weight * occurrences / (occurrences + saturation))
    if not ids:
        return WordMatches(row_count or 0, NO_IDS, np.empty(0), holders)
    return WordMatches(row_count, *_sum_by_id(np.concatenate(ids), np.concatenate(scores)), holders)


def idf(holding: int, row_count: int) -> float:
    return math.log(1 + (row_count - holding + 0.5) / (holding + 0.5))


def _sum_by_id(ids: Ids, scores: Scores) -> tuple[Ids, Scores]:
    order = np.argsort(ids, kind="stable")  # fast on runs that are already sorted
    ids = ids[order]
    starts = np.flatnonzero(np.diff(ids, prepend=-1))
    return ids[starts], np.add.reduceat(scores[order], starts)
