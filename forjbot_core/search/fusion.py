"""The two ways of making one ranking from both legs."""

import numpy as np
from numpy.typing import NDArray

from forjbot_core.search.bm25 import Ids, Scores
from forjbot_core.search.legs import LegScores

RRF_K = 60
RRF_DEPTH = 50
WORD_WEIGHT = 0.35


def ranks(scores: Scores, found: NDArray[np.bool_]) -> Ids:
    """Ranks from 1, and 0 for a row that the leg did not find."""
    positions = np.flatnonzero(found)
    ranked = np.zeros(len(scores), np.int64)
    ranked[positions[np.argsort(-scores[positions], kind="stable")]] = np.arange(1, len(positions) + 1)
    return ranked


def reciprocal_ranks(word_ranks: Ids, vector_ranks: Ids) -> Scores:
    return (vector_ranks > 0) / (RRF_K + vector_ranks) + (word_ranks > 0) / (RRF_K + word_ranks)


def weighted_scores(legs: LegScores) -> Scores:
    # A row that waits for its vector is taken to be as close in meaning as it is in words.
    stand_in = np.minimum(legs.words, legs.vectors.max()) if "vectors" in legs.legs else legs.words
    vectors = np.where(np.isnan(legs.cosines), stand_in, legs.vectors)
    return WORD_WEIGHT * legs.words + (1 - WORD_WEIGHT) * vectors
