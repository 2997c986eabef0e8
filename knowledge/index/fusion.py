"""Orders records by the shared search's two legs, and tells which of them really bear on the query."""

import numpy as np

from forjbot_core.search import LegScores
from knowledge.index.contract import Hit

# Lower than for documents: a task describes its goal, and seldom in the words of the decision that governs it.
WORD_WEIGHT = 0.2
# Closeness is 0 at the model's usual cosine for unrelated texts, and 1 for a question and its answer.
CLOSE = 0.45
CLOSE_WITH_WORDS = 0.2
BEHIND_THE_BEST = 0.25


def fuse(legs: LegScores, ids_by_pk: dict[int, str], by_words: list[Hit], limit: int) -> list[Hit]:
    """Only rows that have a vector and match their file."""
    unrelated, related = legs.cosine_scale or (0.0, 1.0)
    closeness = (legs.cosines - unrelated) / max(related - unrelated, 1e-6)
    scores = WORD_WEIGHT * legs.words + (1 - WORD_WEIGHT) * legs.vectors
    order = []
    for at in np.argsort(-scores, kind="stable"):
        if len(order) == limit:
            break
        if not np.isnan(closeness[at]) and legs.ids[at] in ids_by_pk:
            order.append(at)
    worded = {hit.id for hit in by_words if hit.relevant}
    best = max((closeness[at] for at in order), default=0.0)
    hits = []
    for at in order:
        record_id = ids_by_pk[legs.ids[at]]
        by_meaning = closeness[at] >= max(CLOSE, best - BEHIND_THE_BEST)
        hits.append(Hit(record_id, bool(by_meaning or (record_id in worded and closeness[at] >= CLOSE_WITH_WORDS))))
    return hits


def merge(by_meaning: list[Hit], by_words: list[Hit], embedded: set[str], limit: int) -> list[Hit]:
    """A record that has no vector yet takes the place that its words earn among all records."""
    hits = list(by_meaning)
    for position, hit in enumerate(by_words):
        if hit.id not in embedded:
            hits.insert(position if hit.relevant else len(hits), hit)
    return hits[:limit]
