"""Moving a person's loyalty score, with a line in the log for each request."""

import math
import re
import reprlib
from dataclasses import dataclass

from django.db import transaction

from crm.decay import days_past_grace
from crm.models import ScoreChange
from forjbot_core.errors import InputError, for_people
from forjbot_core.models import EndUser
from forjbot_core.text import storable

MOST_A_TURN = 10
HIGHEST_SCORE = 100
_LONGEST_REASON = 500
_LONGEST_NOTE = 200
# Small models quote their numbers.
_QUOTED_NUMBER = re.compile(r"\s*[+-]?[0-9]{1,30}(?:\.[0-9]+)?\s*")


@dataclass(frozen=True)
class Adjustment:
    delta: int
    note: str = ""


def read_adjustment(requested: object, earlier_this_turn: int = 0) -> Adjustment:
    """What a model's `metric_delta` may really do, given what its earlier calls in this turn added up to."""
    number = _whole_number(requested)
    if number is None:
        return Adjustment(0, for_people(f"Ignored: {reprlib.repr(requested)} is not a number."))
    total = _clamp(earlier_this_turn + _clamp(number, -MOST_A_TURN, MOST_A_TURN), -MOST_A_TURN, MOST_A_TURN)
    delta = total - earlier_this_turn
    if delta == number:
        return Adjustment(delta)
    return Adjustment(
        delta, for_people(f"Asked for {reprlib.repr(number)}; a turn moves the score by at most {MOST_A_TURN}.")
    )


@transaction.atomic
def adjust_score(person: EndUser, adjustment: Adjustment, reason: str) -> None:
    """Apply a model's adjustment. A refused or limited one is logged too; a plain zero is no change."""
    if not person.is_profiled or adjustment == Adjustment(0):
        return
    current = _locked(person)
    wanted = current.metric_score + adjustment.delta
    score = _clamp(wanted, 0, HIGHEST_SCORE)
    note = adjustment.note or (
        "" if score == wanted else for_people(f"Asked for {adjustment.delta}; the scale ends at {score}.")
    )
    _write(current, score, ScoreChange.Source.MODEL, reason, note)


@transaction.atomic
def set_score(person: EndUser, score: int, source: ScoreChange.Source, reason: str, note: str = "") -> ScoreChange:
    if not person.is_profiled:
        raise InputError("Groups and test chats have no loyalty score.")
    if not 0 <= score <= HIGHEST_SCORE:
        raise InputError(f"metric_score must be from 0 to {HIGHEST_SCORE}.")
    current = _locked(person)
    # The score is set as of today, so the silence so far must not be charged to it.
    current.decayed_days = max(current.decayed_days, days_past_grace(current, person.bot, person.bot.today()))
    return _write(current, score, source, reason, note)


def _locked(person: EndUser) -> EndUser:
    if current := EndUser.objects.select_for_update(no_key=True).filter(pk=person.pk).first():
        return current
    raise InputError("This person was erased a moment ago.")


def _write(person: EndUser, score: int, source: str, reason: str, note: str) -> ScoreChange:
    delta, person.metric_score = score - person.metric_score, score
    person.save(update_fields=["metric_score", "decayed_days"])
    reason, note = storable(reason).strip()[:_LONGEST_REASON], storable(note)[:_LONGEST_NOTE]
    return ScoreChange.objects.create(user=person, source=source, delta=delta, score=score, reason=reason, note=note)


def _whole_number(value: object) -> int | None:
    if isinstance(value, str):
        text = value.replace("−", "-")
        value = float(text) if _QUOTED_NUMBER.fullmatch(text) else None
    if isinstance(value, float):
        return round(value) if math.isfinite(value) else None
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def _clamp(value: int, lowest: int, highest: int) -> int:
    return max(lowest, min(value, highest))
