"""Both legs' scores for the same rows, before fusion."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db.models import QuerySet
from django.utils.functional import cached_property

from forjbot_core.search.bm25 import NO_IDS, Ids, Scores, WordMatches, match_words
from forjbot_core.search.candidates import NO_COSINES, Candidates, find_candidates
from forjbot_core.search.query import SearchQuery
from forjbot_core.search.scope import Scope

CANDIDATES = 70
# Two rows always lie one deviation from their mean, however close they are. So the spread of cosines is mixed with
# the usual one, a share of the model's scale, as if a few more rows had shown it.
USUAL_SPREAD = 0.15
USUAL_SPREAD_ROWS = 5
VECTORS_PENDING = "Some vectors are still being built; those texts were searched by words only"


@dataclass(frozen=True)
class LegScores:
    """Parallel arrays over `ids`, which ascend: every allowed row of a small scope, the candidates of a large one."""

    ids: Ids
    word_scores: Scores  # BM25; 0 for a row with no query term
    cosines: Scores  # NaN for a row with no vector
    words: Scores  # standardised over the scope
    vectors: Scores  # standardised over the scope; 0 for a row with no vector
    legs: list[str]  # those that ran: "words", "vectors"
    degraded: list[str]
    matches: WordMatches
    cosine_scale: tuple[float, float] | None  # the model's usual cosines for unrelated and for related texts

    @cached_property
    def closeness(self) -> Scores:
        """The cosines on the model's own scale: 0 for unrelated texts, 1 for a typical answer."""
        unrelated, related = self.cosine_scale or (0.0, 1.0)
        return (self.cosines - unrelated) / max(related - unrelated, 1e-6)

    def by_id(self) -> dict[int, tuple[float, float]]:
        """The standardised (words, vectors) scores."""
        return dict(zip(self.ids.tolist(), zip(self.words.tolist(), self.vectors.tolist(), strict=True), strict=True))


def leg_scores(
    queryset: QuerySet[Any],
    scope_id: int,
    query: SearchQuery,
    *,
    candidates: int | None = CANDIDATES,
    unchecked: bool = False,
) -> LegScores:
    """Scores the queryset's rows. In a large scope each leg proposes `candidates` rows; None scores them all."""
    scope = Scope.of(queryset.model, scope_id)
    matches = match_words(scope, query)
    found = Candidates(NO_IDS, NO_COSINES, exhaustive=True)
    degraded = []
    if matches.row_count:
        degraded = query.degraded
        if query.vector or len(matches.ids):
            try:
                found = find_candidates(queryset, scope, matches, query.vector, candidates, unchecked=unchecked)
            except EmptyResultSet:
                degraded = []
    word_scores = align(found.ids, matches.ids, matches.scores, 0.0)
    cosines = align(found.ids, found.cosines.ids, found.cosines.values, np.nan)
    embedded = cosines[~np.isnan(cosines)]
    if found.exhaustive:
        words = _standardise(word_scores, word_scores, len(word_scores))
    else:
        words = _standardise(word_scores, matches.scores, matches.row_count)
    sample = embedded if found.cosines.sample is None else found.cosines.sample
    unrelated, related = found.cosines.scale or (0.0, 0.0)
    usual_spread = USUAL_SPREAD * (related - unrelated)
    waiting = found.cosines.incomplete and (len(embedded) < len(cosines) or not found.exhaustive)
    return LegScores(
        ids=found.ids,
        word_scores=word_scores,
        cosines=cosines,
        words=words,
        vectors=np.nan_to_num(_standardise(cosines, sample, len(sample), usual_spread)),
        legs=["words", "vectors"] if len(embedded) else ["words"],
        degraded=[*degraded, VECTORS_PENDING] if waiting else degraded,
        matches=matches,
        cosine_scale=found.cosines.scale,
    )


def align(ids: Ids, known_ids: Ids, values: Scores, default: float) -> Scores:
    if not len(known_ids):
        return np.full(len(ids), default)
    at = np.minimum(np.searchsorted(known_ids, ids), len(known_ids) - 1)
    return np.where(known_ids[at] == ids, values[at], default)


def _standardise(values: Scores, population: Scores, size: int, usual_spread: float = 0.0) -> Scores:
    """`population` may leave out zeros, which `size` counts."""
    if not size:
        return np.zeros(len(values))
    mean = population.sum() / size
    variance = np.square(population).sum() / size - mean**2
    if usual_spread:
        variance = (size * variance + USUAL_SPREAD_ROWS * usual_spread**2) / (size + USUAL_SPREAD_ROWS)
    return (values - mean) / np.sqrt(variance) if variance > 1e-12 else np.zeros(len(values))
