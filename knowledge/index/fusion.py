"""Orders records by the shared search's two legs, and tells which of them really bear on the query.

Scores are on the scale of closeness: 0 at the model's usual cosine for unrelated texts, 1 for a typical answer.
Standardised scores would do for one kind of record, but shift as a project fills with records on other subjects.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from forjbot_core.search import LegScores, SearchQuery
from knowledge.files.record import Record
from knowledge.index.baseline import DISCOUNT
from knowledge.index.contract import Hit
from knowledge.text.markdown import GIST_CHARS

# Low, because a task describes its goal, and seldom in the words of the decision that governs it.
WORD_WEIGHT = 0.15
# Whoever types a name, or a record's own words, expects that record first.
EVERY_WORD_BONUS = 0.25
# A one-line record is nearer to any one-line query than a page is. This is added for each e-fold of length.
LENGTH_WEIGHT = 0.025
CLOSE = 0.26
CLOSE_WITH_WORDS = 0.2
BEHIND_THE_BEST = 0.15
SHORTLIST = 100


@dataclass(frozen=True)
class _Scored:
    id: str
    closeness: float
    score: float


def fuse(query: SearchQuery, legs: LegScores, records: Mapping[int, Record], by_words: list[Hit]) -> list[Hit]:
    """The best of the rows that have a vector. `records` holds, by row, those that match their file."""
    unrelated, related = legs.cosine_scale or (0.0, 1.0)
    closeness = (legs.cosines - (1 - DISCOUNT) * unrelated) / max(related - unrelated, 1e-6)
    # BM25 grows with the project's size and the query's length.
    words = legs.word_scores / (math.log(legs.matches.row_count + 2) * math.sqrt(max(1, len(query.terms))))
    worded = {hit.id for hit in by_words if hit.relevant}
    complete = {hit.id for hit in by_words if hit.has_every_word}
    scores = closeness + WORD_WEIGHT * words
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    best: list[_Scored] = []
    for at, pk in zip(order.tolist(), legs.ids[order].tolist(), strict=True):
        if (record := records.get(pk)) and (len(best) < SHORTLIST or record.id in worded or record.id in complete):
            length = math.log(len(record.title) + min(len(record.body), GIST_CHARS))
            score = scores[at] + LENGTH_WEIGHT * length + EVERY_WORD_BONUS * (record.id in complete)
            best.append(_Scored(record.id, float(closeness[at]), float(score)))
    closest = max((row.closeness for row in best), default=0.0)

    def is_relevant(row: _Scored) -> bool:
        by_meaning = closest >= CLOSE and row.closeness >= max(closest - BEHIND_THE_BEST, CLOSE - BEHIND_THE_BEST / 3)
        return by_meaning or (row.id in worded and (row.closeness >= CLOSE_WITH_WORDS or row.id in complete))

    return [Hit(row.id, is_relevant(row)) for row in sorted(best, key=lambda row: -row.score)]


def merge(by_meaning: list[Hit], by_words: list[Hit], embedded: set[str], limit: int) -> list[Hit]:
    """A record that has no vector yet takes the place that its words earn among all records."""
    hits = list(by_meaning)
    for position, hit in enumerate(by_words):
        if hit.id not in embedded:
            hits.insert(position if hit.relevant else len(hits), hit)
    return hits[:limit]
