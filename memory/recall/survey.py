"""Reading a person's history for one recall: all of a short one, and of a long one the stretches that may matter."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Q
from django.utils.functional import cached_property

from forjbot_core.models import EndUser
from forjbot_core.search import SearchQuery, hnsw
from forjbot_core.search.bm25 import NO_IDS, Ids, Scores, WordMatches, match_words
from forjbot_core.search.candidates import find_candidates, read_cosines
from forjbot_core.search.legs import USUAL_SPREAD, USUAL_SPREAD_ROWS, align
from forjbot_core.search.query import QueryVector
from forjbot_core.search.scope import Scope
from memory.history import visible_messages
from memory.models import Message, MessagePart
from memory.parts import LONG_MESSAGE
from memory.recall.timeline import Timeline, stretches, whole_timeline

SEEDS_PER_LEG = 20
_CLOSEST_PARTS = 60
_NO_WORDS = SearchQuery("")


@dataclass(frozen=True)
class Closeness:
    """Of each message of a timeline to one vector; NaN for a message with none. A long one's is its best part's."""

    cosines: Scores
    standard: Scores  # in standard deviations above what is usual in this history
    part_starts: dict[int, int]  # by message id
    scale: tuple[float, float] | None


@dataclass(frozen=True)
class Survey:
    person: EndUser
    excluded: Collection[int]
    matches: WordMatches

    @property
    def scope(self) -> Scope:
        return Scope.of(Message, self.person.pk)

    @property
    def is_whole(self) -> bool:
        return self.matches.row_count <= hnsw.EXACT_SCAN_ROWS

    def timeline(
        self,
        vector: QueryVector | None,
        among: Q | None = None,
        count: int = SEEDS_PER_LEG,
        spans: Sequence[tuple[float, float]] = (),
        also: Sequence[int] = (),
    ) -> Timeline:
        """Of a long history: around the best `count` by meaning and, unless `among` narrows them, by words."""
        if self.is_whole:
            return self.whole
        allowed = visible_messages(self.person).filter(among or Q()).exclude(pk__in=self.excluded)
        words = WordMatches(self.matches.row_count, NO_IDS, np.empty(0), {}) if among else self.matches
        found = find_candidates(allowed, self.scope, words, vector, 2 * count)
        seeds = [
            _best(words.ids, words.scores, found.ids, count),
            _best(found.cosines.ids, found.cosines.values, found.ids, count),
            np.array(list(self._closest_parts(vector))[:count] + list(also), np.int64),
        ]
        return stretches(self.person.pk, self.excluded, np.unique(np.concatenate(seeds)), spans)

    @cached_property
    def whole(self) -> Timeline:
        return whole_timeline(self.person.pk, self.excluded)

    def closeness(self, timeline: Timeline, vector: QueryVector | None) -> Closeness:
        found = read_cosines(self.scope, vector, None if self.is_whole else timeline.ids, sample=True)
        cosines = align(timeline.ids, found.ids, found.values, np.nan)
        if not len(found.values):
            return Closeness(cosines, cosines, {}, None)
        parts = self._closest_parts(vector) if timeline.lengths.max(initial=0) > LONG_MESSAGE else {}
        for place in np.flatnonzero(np.isin(timeline.ids, list(parts))):
            cosines[place] = np.fmax(cosines[place], parts[timeline.ids[place]][0])
        typical = found.values if found.sample is None else found.sample
        unrelated, related = found.scale or (0.0, 0.0)
        spreads = [typical.var(), (USUAL_SPREAD * (related - unrelated)) ** 2]
        spread = np.average(spreads, weights=[len(typical), USUAL_SPREAD_ROWS]) ** 0.5
        standard = (cosines - typical.mean()) / max(spread, 1e-6)
        return Closeness(cosines, standard, {pk: start for pk, (_, start) in parts.items()}, found.scale)

    def _closest_parts(self, vector: QueryVector | None) -> dict[int, tuple[float, int]]:
        """By message id, best first: the cosine and the start of its closest part."""
        scope, parts = Scope.of(MessagePart, self.person.pk), MessagePart.objects.filter(user=self.person)
        if vector is None or not (no_words := match_words(scope, _NO_WORDS)).row_count:
            return {}
        cosines = find_candidates(parts, scope, no_words, vector, _CLOSEST_PARTS, unchecked=True).cosines
        best = np.argsort(-cosines.values)[:_CLOSEST_PARTS]
        places = {
            pk: rest
            for pk, *rest in parts.filter(pk__in=cosines.ids[best].tolist()).values_list("pk", "message", "start")
        }
        closest: dict[int, tuple[float, int]] = {}
        for pk, cosine in zip(cosines.ids[best].tolist(), cosines.values[best].tolist(), strict=True):
            if pk in places:
                closest.setdefault(places[pk][0], (cosine, places[pk][1]))
        return closest


def _best(ids: Ids, scores: Scores, allowed: Ids, count: int) -> Ids:
    kept = np.isin(ids, allowed)
    return ids[kept][np.argsort(scores[kept], kind="stable")[-count:]]
