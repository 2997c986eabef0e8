"""Scores every message of a timeline. The unit is one standard deviation of closeness in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forjbot_core.search.bm25 import Scores
from memory.recall.timeline import REACH, Timeline

DAY = 86_400
# After this long a silence, the messages on either side are no context for each other.
SILENCE = DAY / 2
# A word still counts in the messages after it, which say "it" instead, and less in those before it.
CARRY_FORWARD, CARRY_BACK = 0.8, 0.6
# People tell of a day mostly in the week after it, and sometimes just before.
HALF_LIFE_AFTER, HALF_LIFE_BEFORE = 7 * DAY, 2 * DAY
FULL_LENGTH = 300
# Among few messages no match can stand far out, so the priors are scaled down with it.
PRIORS_AT_HALF = 50

_OFFSETS = np.arange(-REACH, REACH + 1)
_CARRY = np.where(_OFFSETS < 0, CARRY_FORWARD, CARRY_BACK) ** np.abs(_OFFSETS)


@dataclass(frozen=True)
class Weights:
    words: float = 7
    own_words: float = 1.5
    answer: float = 0.5
    topic: float = 1.5
    neighbours: float = 0.15
    speaker: float = 4
    side: float = 1
    date: float = 8
    length: float = 1
    asking: float = -0.5
    time: float = 1
    time_when_asked: float = 3


@dataclass(frozen=True)
class Span:
    """A period that the question names, in Unix time."""

    start: float
    end: float
    weight: float


@dataclass(frozen=True)
class Signals:
    """What is known of each message of the timeline, for one question."""

    closeness: Scores  # NaN for a message with no vector
    terms: NDArray[np.float64]  # term by message: the term's weight where the message holds it; weights have norm 1
    by_named_speaker: NDArray[np.bool_]
    side: int
    spans: Sequence[Span]


def score_messages(timeline: Timeline, signals: Signals, weights: Weights) -> Scores:
    """Minus infinity for a message that nothing connects with the question."""
    around, within = _surroundings(timeline)
    own_words = signals.terms.sum(axis=0)
    # A message that waits for its vector is taken to be as close in meaning as it is in words.
    meaning = np.where(np.isnan(signals.closeness), 3 * own_words, signals.closeness)
    match = meaning + weights.own_words * own_words
    nearby = np.where(within, match[around], 0)
    words = np.zeros(len(timeline))
    for held in signals.terms:
        words += (held[around] * within * _CARRY[:, None]).max(axis=0)
    dated = _nearness_in_time(timeline.seconds, signals.spans)
    priors = (
        weights.speaker * signals.by_named_speaker
        + weights.side * signals.side * timeline.by_person
        + weights.length * _relative_length(timeline)
        + weights.asking * timeline.asks
    )
    scores = (
        meaning
        + weights.words * words
        + weights.answer * nearby[REACH - 1] * timeline.asks[around[REACH - 1]]
        + weights.topic * np.where(within, nearby, -np.inf).max(axis=0)
        + weights.neighbours * (nearby[REACH - 2 : REACH + 3].sum(axis=0) - match)
        + weights.date * dated
        + prior_share(timeline) * priors
    )
    connected = ~np.isnan(signals.closeness) | (words > 0) | (dated > 0.1)
    if not signals.terms.any():
        connected |= signals.by_named_speaker
    return np.where(connected, scores, -np.inf)


def prior_share(timeline: Timeline) -> float:
    return len(timeline) / (len(timeline) + PRIORS_AT_HALF)


def _surroundings(timeline: Timeline) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Offset by message: the place of the message at that offset, and whether it is of the same sitting."""
    sitting = np.cumsum(np.diff(timeline.seconds, prepend=timeline.seconds[0]) > SILENCE)
    wanted = np.arange(len(timeline)) + _OFFSETS[:, None]
    around = wanted.clip(0, len(timeline) - 1)
    return around, (around == wanted) & (sitting[around] == sitting)


def _relative_length(timeline: Timeline) -> Scores:
    """Against the same side's other messages, or a wordy bot would crowd out the person."""
    lengths = np.log(timeline.lengths.clip(1, FULL_LENGTH))
    side = timeline.by_person.astype(np.int64)
    return lengths - (np.bincount(side, lengths) / np.bincount(side).clip(1))[side]


def _nearness_in_time(seconds: Scores, spans: Sequence[Span]) -> Scores:
    """1 within a span, and from a half downward outside it."""
    nearness = np.zeros(len(seconds))
    for span in spans:
        halvings = np.maximum((seconds - span.end) / HALF_LIFE_AFTER, (span.start - seconds) / HALF_LIFE_BEFORE)
        inside = (seconds >= span.start) & (seconds < span.end)
        nearness = np.maximum(nearness, span.weight * np.where(inside, 1, 0.5 ** (1 + halvings.clip(0, 50))))
    return nearness
