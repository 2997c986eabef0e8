"""The one transaction that writes a turn's messages, reply, effects and follow-up jobs."""

import logging
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from forjbot_chat import leases
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.follow_through import follow_through
from forjbot_chat.handoff.pause import is_paused
from forjbot_chat.models import Turn
from forjbot_chat.people.erase import erase_person
from forjbot_core.text import storable_json
from memory.history import NewMessage, append_messages
from memory.locks import lock_person
from memory.models import Message

logger = logging.getLogger(__name__)

_OPERATOR_HAS_THE_CHAT = "An operator has this conversation, so the bot is silent."


@transaction.atomic
def commit(exchange: Exchange, outcome: Outcome) -> Turn:
    turn = exchange.turn
    _lock(exchange)
    if outcome.erases_person:
        return _erase(exchange, outcome)
    if outcome.joins_history and is_paused(exchange.person, since=exchange.turns[-1].created_at):
        outcome = replace(Outcome(), degraded=[_OPERATOR_HAS_THE_CHAT], trace=outcome.trace)

    incoming = _store_messages(exchange, outcome) if outcome.joins_history else []
    for effect in outcome.effects:
        effect(incoming)
    _finish(turn, outcome)
    _save(exchange)
    follow_through(exchange, outcome, incoming)
    return turn


@transaction.atomic
def commit_failure(exchange: Exchange, outcome: Outcome) -> Turn:
    """Close a turn that cannot be answered, running as little as possible of what may have failed it."""
    _lock(exchange)
    try:
        with transaction.atomic():
            if exchange.turn.kind == Turn.Kind.MESSAGE:
                _store_messages(exchange, Outcome())
    except Exception:
        logger.exception("The messages of a failed turn stay out of the history")
    _finish(exchange.turn, outcome)
    exchange.turn.state = Turn.State.FAILED
    _save(exchange)
    return exchange.turn


def _lock(exchange: Exchange) -> None:
    """Erasure, handoff and edits lock the person too, so none can slip in between the checks and the writes."""
    turn = exchange.turn
    if not lock_person(turn.user_id) or not leases.still_held(turn).select_for_update(no_key=True).values("pk"):
        raise leases.LeaseLost
    if not turn.inline:  # the person may have edited a message since the claim
        stored = Turn.objects.only("text", "payload").in_bulk([one.pk for one in exchange.turns])
        for one in exchange.turns:
            one.text, one.payload = stored[one.pk].text, stored[one.pk].payload


def _save(exchange: Exchange) -> None:
    turn = exchange.turn
    turn.save()
    if rest_of_burst := [other.pk for other in exchange.turns[1:]]:
        Turn.objects.filter(pk__in=rest_of_burst).update(state=turn.state, kind=turn.kind, finished_at=turn.finished_at)


def _store_messages(exchange: Exchange, outcome: Outcome) -> list[Message]:
    """Store the exchange in the history, and return its incoming messages."""
    new = [
        NewMessage(
            role="user",
            text=turn.text,
            at=turn.created_at,
            speaker=turn.author.display_name if turn.author else "",
            external_id=turn.external_id,
            author=turn.author,
            forwarded=turn.forwarded,
        )
        for turn in exchange.turns
        if turn.text
    ]
    if outcome.reply:
        new.append(NewMessage(role="assistant", text=outcome.reply, at=timezone.now()))
    stored = append_messages(exchange.person, new)
    exchange.turn.reply_message = next((message for message in stored if message.role == "assistant"), None)
    return [message for message in stored if message.role == "user"]


def _finish(turn: Turn, outcome: Outcome) -> None:
    turn.state, turn.finished_at, turn.lease, turn.lease_until = Turn.State.DONE, timezone.now(), None, None
    turn.reply, turn.sources, turn.image_ids = outcome.reply, outcome.sources, outcome.image_ids
    turn.attaches_export, turn.unanswered = outcome.attaches_export, outcome.unanswered
    turn.degraded, turn.trace = list(dict.fromkeys(outcome.degraded)), storable_json(outcome.trace)
    if not turn.inline and (outcome.reply or outcome.image_ids):
        turn.delivery = Turn.Delivery.PENDING


def _erase(exchange: Exchange, outcome: Outcome) -> Turn:
    """The turn goes with the person, so the reply that is returned is stored nowhere."""
    erase_person(exchange.person)
    _finish(exchange.turn, outcome)
    exchange.turn.pk = None
    return exchange.turn
