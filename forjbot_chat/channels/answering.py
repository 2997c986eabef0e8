"""One person's queued messages, from the claim to a reply in the outbox."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.db import transaction

from forjbot_chat import leases
from forjbot_chat.channels.bursts import put_back, send_to_back, take_burst
from forjbot_chat.channels.outages import is_outage, patiently
from forjbot_chat.channels.outbox import queue_reply
from forjbot_chat.channels.transports import TRANSPORTS
from forjbot_chat.channels.voice import ask_to_type, label_for_operator, transcribe
from forjbot_chat.commit import commit, commit_failure
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.handoff.pause import is_paused
from forjbot_chat.models import UNFINISHED, Turn
from forjbot_chat.turn import decide, log_done
from forjbot_core.log_context import working_on_turn
from forjbot_core.people import ensure_person
from forjbot_core.text import Phrase
from memory.locks import lock_person

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 5
_WAIT_FOR_DATABASE = timedelta(seconds=3)
_APOLOGY = Phrase(
    en="Sorry, something went wrong and I could not answer that message.",
    ru="Извините, произошла ошибка, и я не смог ответить на это сообщение.",
    pt="Desculpe, algo deu errado e não consegui responder a essa mensagem.",
)


def answer_next(person_id: int) -> None:
    exchange = take_burst(person_id)
    if not exchange:
        return
    claimed = copy(exchange.turn)  # a commit changes the turn in memory, even if it is then rolled back
    with leases.keeping_alive(claimed), working_on_turn(claimed.pk):
        try:
            _answer(exchange)
            log_done(exchange.turn)
        except leases.LeaseLost:
            logger.info("The turn is no longer this worker's.")
        except Exception as error:
            if outage := is_outage(error):
                logger.warning("The database failed a turn, which will run again: %s", error)
            else:
                logger.exception("Attempt %d at a turn failed", exchange.turn.attempts)
            wait = _WAIT_FOR_DATABASE if outage else timedelta(seconds=min(exchange.turn.attempts, 60))
            patiently(partial(put_back, claimed, wait, attempt_counts=not outage))


def _answer(exchange: Exchange) -> None:
    # Attempts are counted at the claim, so a message that kills its worker ends here too.
    if exchange.turn.attempts > MOST_ATTEMPTS:
        apology = "" if is_paused(exchange.person) else _APOLOGY.say(exchange.bot.language)
        outcome = Outcome(apology, degraded=[f"Gave up after {MOST_ATTEMPTS} attempts. The log has the cause."])
        _settle(exchange, outcome, commit_failure)
        return
    with _typing(exchange):
        problems = transcribe(exchange)
        label_for_operator(exchange)
        outcome = ask_to_type(exchange, decide(exchange))
    _settle(exchange, replace(outcome, degraded=[*problems, *outcome.degraded]), commit)


def _typing(exchange: Exchange) -> AbstractContextManager[object]:
    if exchange.turn.kind != Turn.Kind.MESSAGE or is_paused(exchange.person):
        return nullcontext()
    return TRANSPORTS[exchange.turn.channel].typing(exchange.turn)


@transaction.atomic
def _settle(exchange: Exchange, outcome: Outcome, write: Callable[[Exchange, Outcome], Turn]) -> None:
    person_id = exchange.person.pk
    later = _later_turns(exchange) if outcome.erases_person else []
    queue_reply(write(exchange, outcome), exchange.turns[-1].payload.get("route", {}))
    for turn in later:
        turn.pk, turn.user = None, ensure_person(exchange.bot, exchange.person.public_id)
        turn.save()
    send_to_back(person_id)


def _later_turns(exchange: Exchange) -> list[Turn]:
    """What a person wrote after asking to be forgotten was acknowledged too, and starts their new history."""
    lock_person(exchange.person.pk)
    unfinished = exchange.person.turns.filter(state__in=UNFINISHED, inline=False, author=None)
    return list(unfinished.exclude(pk=exchange.turn.pk).order_by("pk"))
