"""Gathers the signals for one question, ranks the person's messages and reads the best."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from forjbot_core.models import BotConfig, EndUser
from forjbot_core.search import SearchQuery, hnsw
from forjbot_core.search.bm25 import Ids, Scores, WordMatches, idf, match_words
from forjbot_core.search.candidates import Cosines, find_candidates, read_cosines
from forjbot_core.search.legs import USUAL_SPREAD, USUAL_SPREAD_ROWS, VECTORS_PENDING, align
from forjbot_core.search.scope import Scope, run_sql
from memory.history import visible_messages
from memory.models import Message
from memory.recall import cues
from memory.recall.dates import named_periods
from memory.recall.ranking import DAY, HALF_LIFE_AFTER, Signals, Span, Weights, score_messages
from memory.recall.timeline import Timeline, first_and_last_year, stretches, whole_timeline

SEEDS_PER_LEG = 20
# So many messages beyond the limit are read, for the signal that needs their text.
SHORTLIST_EXTRA = 20
MOST_YEARS = 20
# "Today" and "on Friday" are as often about plans as about what was said then.
RELATIVE_DATE_WEIGHT = 0.5
DEFAULT_WEIGHTS = Weights()

_FIELDS = [field.attname for field in Message._meta.concrete_fields]
_ROWS = f"SELECT {', '.join(_FIELDS)} FROM memory_message WHERE id = ANY(%s::bigint[])"
_ID, _TEXT = _FIELDS.index("id"), _FIELDS.index("text")


@dataclass(frozen=True)
class RecalledMessage:
    row: Message
    score: float


@dataclass(frozen=True)
class Recalled:
    hits: list[RecalledMessage]  # best first
    degraded: list[str]


def recall_messages(
    person: EndUser,
    query: SearchQuery,
    *,
    limit: int,
    exclude_ids: Collection[int] = (),
    weights: Weights = DEFAULT_WEIGHTS,
) -> Recalled:
    """The visible messages, of any role and age, that best answer the query."""
    scope = Scope.of(Message, person.pk)
    matches = match_words(scope, query)
    if not matches.row_count or limit < 1:
        return Recalled([], [])
    if is_short := matches.row_count <= hnsw.EXACT_SCAN_ROWS:
        timeline, close, spans = _read_everything(person, query, exclude_ids)
    else:
        timeline, close, spans = _read_likely_parts(person, query, exclude_ids, matches, limit)
    if not len(timeline):
        return Recalled([], [] if is_short else query.degraded)
    named = cues.named_speakers(query.subject, timeline.names)
    signals = Signals(
        closeness=close,
        terms=_term_weights(query, named.terms, matches, timeline.ids),
        by_named_speaker=np.isin(timeline.speakers, named.places),
        side=0 if named.places else cues.side_asked_about(query.subject),
        spans=spans,
        history_size=len(timeline) if is_short else matches.row_count,
    )
    scores = score_messages(timeline, signals, weights)
    time_bonus = weights.time + weights.time_when_asked * cues.asks_when(query.subject)
    hits = _read_best(timeline.ids, scores, limit, time_bonus * signals.prior_share)
    return Recalled(hits, [VECTORS_PENDING] if query.vector and np.isnan(close).any() else query.degraded)


def _read_everything(
    person: EndUser, query: SearchQuery, excluded: Collection[int]
) -> tuple[Timeline, Scores, list[Span]]:
    timeline = whole_timeline(person.pk, excluded)
    if not len(timeline):
        return timeline, np.empty(0), []
    cosines = read_cosines(Scope.of(Message, person.pk), query.vector)
    first, last = (
        timeline.seconds[[0, -1]].astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
    ).tolist()
    return timeline, _closeness(timeline.ids, cosines, cosines.values), _spans(query, person.bot, first, last)


def _read_likely_parts(
    person: EndUser, query: SearchQuery, excluded: Collection[int], matches: WordMatches, limit: int
) -> tuple[Timeline, Scores, list[Span]]:
    """A long history is read only around each leg's best messages, and on the days that the question names."""
    scope, count = Scope.of(Message, person.pk), max(SEEDS_PER_LEG, limit)
    found = find_candidates(visible_messages(person).exclude(pk__in=excluded), scope, matches, query.vector, 2 * count)
    seeds = np.union1d(
        _best_allowed(matches.ids, matches.scores, found.ids, count),
        _best_allowed(found.cosines.ids, found.cosines.values, found.ids, count),
    )
    spans = _spans(query, person.bot, *first_and_last_year(person.pk))
    timeline = stretches(person.pk, excluded, seeds, [(span.start, span.end + HALF_LIFE_AFTER) for span in spans])
    typical = found.cosines.values if found.cosines.sample is None else found.cosines.sample
    return timeline, _closeness(timeline.ids, read_cosines(scope, query.vector, timeline.ids), typical), spans


def _closeness(ids: Ids, cosines: Cosines, typical: Scores) -> Scores:
    """In standard deviations above the `typical` cosines of this history; NaN for a message with no vector."""
    if not len(typical):
        return np.full(len(ids), np.nan)
    unrelated, related = cosines.scale or (0.0, 0.0)
    spreads = [typical.var(), (USUAL_SPREAD * (related - unrelated)) ** 2]
    spread = np.average(spreads, weights=[len(typical), USUAL_SPREAD_ROWS]) ** 0.5
    return (align(ids, cosines.ids, cosines.values, np.nan) - typical.mean()) / max(spread, 1e-6)


def _best_allowed(ids: Ids, scores: Scores, allowed: Ids, count: int) -> Ids:
    kept = np.isin(ids, allowed)
    return ids[kept][np.argsort(scores[kept], kind="stable")[-count:]]


def _spans(query: SearchQuery, bot: BotConfig, first_year: int, last_year: int) -> list[Span]:
    # One more year on either side: the bot's zone may be past New Year, and January tells of December.
    years = range(max(first_year - 1, last_year - MOST_YEARS), last_year + 2)
    return [
        Span(
            datetime.combine(period.first, time(), bot.zone).timestamp(),
            datetime.combine(period.last, time(), bot.zone).timestamp() + DAY,
            RELATIVE_DATE_WEIGHT if period.relative else 1,
        )
        for period in named_periods(query.text, bot.today(), years)
    ]


def _term_weights(query: SearchQuery, names: set[str], matches: WordMatches, ids: Ids) -> NDArray[np.float64]:
    """A speaker's name is left out: in a text it is mostly the other side's greeting."""
    asked = dict.fromkeys([*query.terms, *(code.term for code in query.codes if len(matches.rows_with(code.term)))])
    terms = [term for term in asked if term not in names] or list(asked)
    holders = [len(matches.rows_with(term)) for term in terms]
    weights = np.array([idf(max(count, 1), matches.row_count) for count in holders])
    norm = np.linalg.norm(weights)
    rows = [matches.holds(ids, [terms[at]]) * (weights[at] / norm) for at in np.flatnonzero(holders)]
    return np.array(rows).reshape(len(rows), len(ids))


def _read_best(ids: Ids, scores: Scores, limit: int, time_bonus: float) -> list[RecalledMessage]:
    """Of equals, the newer comes first."""
    best = np.argsort(scores, kind="stable")[::-1][: limit + SHORTLIST_EXTRA]
    best = best[np.isfinite(scores[best]) & (scores[best] + time_bonus >= scores[best[:limit]].min())]
    rows = {row[_ID]: row for row in run_sql(_ROWS, [ids[best].tolist()])} if len(best) else {}
    scored = [
        (score + time_bonus * cues.mentions_time(rows[pk][_TEXT]), rows[pk])
        for pk, score in zip(ids[best].tolist(), scores[best].tolist(), strict=True)
        if pk in rows  # it may have been erased a moment ago
    ]
    scored.sort(key=lambda item: -item[0])
    return [RecalledMessage(Message.from_db(connection.alias, _FIELDS, row), score) for score, row in scored[:limit]]
