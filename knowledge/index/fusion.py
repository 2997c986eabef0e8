"""Orders records by the shared search's two legs, and tells which of them really bear on the query."""

from itertools import islice

import numpy as np

from forjbot_core.search import LegScores
from knowledge.index.baseline import DISCOUNT
from knowledge.index.contract import Hit

# Lower than for documents: a task describes its goal, and seldom in the words of the decision that governs it.
WORD_WEIGHT = 0.18
# In standard deviations. Whoever types a name or a record's own words expects that record first.
EVERY_WORD_BONUS = 2.0
# Closeness is 0 at the model's usual cosine for unrelated texts, and 1 for a question and its answer.
CLOSE = 0.27
CLOSE_WITH_WORDS = 0.12
BEHIND_THE_BEST = 0.15


def fuse(legs: LegScores, ids_by_pk: dict[int, str], by_words: list[Hit], limit: int) -> list[Hit]:
    """Only rows that have a vector and match their file."""
    unrelated, related = legs.cosine_scale or (0.0, 1.0)
    closeness = (legs.cosines - (1 - DISCOUNT) * unrelated) / max(related - unrelated, 1e-6)
    ids = [ids_by_pk.get(pk) for pk in legs.ids.tolist()]
    worded = {hit.id for hit in by_words if hit.relevant}
    complete = {hit.id for hit in by_words if hit.has_every_word}
    scores = WORD_WEIGHT * legs.words + (1 - WORD_WEIGHT) * legs.vectors
    scores += EVERY_WORD_BONUS * np.array([record_id in complete for record_id in ids])
    order = (at for at in np.argsort(-scores, kind="stable").tolist() if not np.isnan(closeness[at]))
    best = list(islice(((record_id, float(closeness[at])) for at in order if (record_id := ids[at])), limit))
    closest = max((value for _, value in best), default=0.0)

    def is_relevant(record_id: str, value: float) -> bool:
        by_meaning = closest >= CLOSE and value >= max(closest - BEHIND_THE_BEST, CLOSE - BEHIND_THE_BEST / 3)
        return by_meaning or (record_id in worded and (value >= CLOSE_WITH_WORDS or record_id in complete))

    return [Hit(record_id, is_relevant(record_id, value)) for record_id, value in best]


def merge(by_meaning: list[Hit], by_words: list[Hit], embedded: set[str], limit: int) -> list[Hit]:
    """A record that has no vector yet takes the place that its words earn among all records."""
    hits = list(by_meaning)
    for position, hit in enumerate(by_words):
        if hit.id not in embedded:
            hits.insert(position if hit.relevant else len(hits), hit)
    return hits[:limit]
