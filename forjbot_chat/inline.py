"""A turn whose caller waits for the reply: the JSON API, the OpenAI-compatible endpoint and the test chat."""

import time
import uuid
from collections.abc import Callable

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from ninja.errors import HttpError

from forjbot_chat import leases
from forjbot_chat.exchange import Exchange
from forjbot_chat.limits import admit_or_refuse
from forjbot_chat.models import UNFINISHED, Turn
from forjbot_chat.turn import run_turn
from forjbot_core.database import release_connection
from forjbot_core.errors import InputError
from forjbot_core.models import Channel, EndUser
from memory.locks import lock_person

_LONGEST_WAIT_SECONDS = 300
_POLL_SECONDS = 0.1


def chat_now(
    person: EndUser,
    text: str,
    *,
    channel: str = Channel.API,
    message_id: str = "",
    on_text: Callable[[str], None] | None = None,
    caller_instructions: str = "",
    before_answering: Callable[[Turn], None] | None = None,
) -> Turn:
    """Answer one message and return its finished turn. A repeated `message_id` gets the first reply again.

    `before_answering` runs once the message is within the limits and the person's earlier ones are finished.
    """
    if not text.strip():
        raise InputError("text is empty.")
    dedupe_key = f"{person.pk}:{message_id}" if message_id else ""
    earlier = Turn.objects.filter(bot=person.bot, channel=channel, dedupe_key=dedupe_key).exclude(dedupe_key="")
    if dedupe_key and (finished := earlier.filter(state=Turn.State.DONE).first()):
        return finished
    turn = Turn(bot=person.bot, user=person, channel=channel, inline=True, text=text, external_id=message_id)
    turn.dedupe_key, turn.lease, turn.lease_until = dedupe_key, uuid.uuid4(), Now() + leases.LEASE
    try:
        with transaction.atomic():
            lock_person(person.pk)
            turn.kind = admit_or_refuse(person, text)
            turn.save()
    except IntegrityError:
        raise HttpError(409, "This message is still being answered, or the person was just erased.") from None
    with leases.keeping_alive(turn):
        try:
            _wait_for_earlier_turns(turn)
            if before_answering:
                before_answering(turn)
            return run_turn(Exchange([turn], on_text, caller_instructions))
        except leases.LeaseLost:
            raise HttpError(409, "The person was erased, or the turn expired, before the reply was ready.") from None
        except BaseException:
            # The caller is told, and may send it again; the person's next message must not wait for this one.
            Turn.objects.filter(pk=turn.pk, state__in=UNFINISHED).update(state=Turn.State.FAILED, dedupe_key="")
            raise


def _wait_for_earlier_turns(turn: Turn) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while not leases.claim(turn):
        leases.fail_abandoned_inline_turns()
        if not Turn.objects.filter(pk=turn.pk, state=Turn.State.QUEUED).exists():
            raise leases.LeaseLost
        if time.monotonic() > deadline:
            raise HttpError(503, "This person's earlier messages are still being answered. Try again.")
        release_connection()
        time.sleep(_POLL_SECONDS)
