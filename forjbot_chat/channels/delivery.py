"""Sending what is in the outbox: in order for each recipient, part by part, with retries."""

import logging
import uuid
from collections.abc import Collection
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from forjbot_chat import leases
from forjbot_chat.channels.errors import SendError
from forjbot_chat.channels.models import Outgoing
from forjbot_chat.channels.outages import is_outage, patiently
from forjbot_chat.channels.transports import TRANSPORTS
from forjbot_chat.models import Turn
from memory.locks import lock_person

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 40
_LONGEST_PAUSE_SECONDS = 45  # so that work resumes within a minute of the other side's return
_LONGEST_ASKED_WAIT_SECONDS = 24 * 3600


def messages_due(limit: int, *, but_messages: Collection[int] = (), but_bots: Collection[int] = ()) -> dict[int, int]:
    """The ids of messages that may be sent now, each with its bot's."""
    due = _sendable().exclude(pk__in=but_messages).exclude(bot__in=but_bots)
    return dict(due.order_by("due_at").values_list("pk", "bot")[:limit])


def deliver(message_id: int) -> None:
    lease = uuid.uuid4()
    if not _sendable().filter(pk=message_id).update(lease=lease, lease_until=Now() + leases.LEASE):
        return
    held = Outgoing.objects.filter(pk=message_id, lease=lease)
    message = held.select_related("bot", "turn").first()
    if not message:
        return
    with leases.keeping_alive(message):
        try:
            if _send_remaining_parts(message, held):
                patiently(partial(_finish, message, held))
        except Exception as error:
            patiently(partial(_record_failure, message, held, _as_send_error(error)))


def _sendable() -> QuerySet[Outgoing]:
    pending = Outgoing.objects.filter(state=Outgoing.State.PENDING)
    earlier = pending.filter(
        bot=OuterRef("bot"), channel=OuterRef("channel"), address=OuterRef("address"), pk__lt=OuterRef("pk")
    )
    return pending.filter(~Exists(earlier), Q(lease=None) | Q(lease_until__lt=Now()), due_at__lte=Now())


def _send_remaining_parts(message: Outgoing, held: QuerySet[Outgoing]) -> bool:
    """False if the message stopped being ours: its person was erased, or the lease ran out."""
    parts = TRANSPORTS[message.channel].parts(message)
    for send in parts[message.parts_sent :]:
        send()
        # A process that dies between the line above and the write that follows sends this part again.
        message.parts_sent += 1
        if message.parts_sent < len(parts) and not patiently(partial(held.update, parts_sent=message.parts_sent)):
            return False
    return True


@transaction.atomic
def _finish(message: Outgoing, held: QuerySet[Outgoing]) -> int:
    _mark_turn(message, Turn.Delivery.SENT)
    return held.delete()[0]


def _mark_turn(message: Outgoing, delivery: Turn.Delivery) -> None:
    # The person first, as erasure does, or the two could each wait for the other.
    if message.turn_id and message.user_id and lock_person(message.user_id):
        Turn.objects.filter(pk=message.turn_id, outgoing__lease=message.lease).update(delivery=delivery)


def _as_send_error(error: Exception) -> SendError:
    if isinstance(error, SendError):
        return error
    if is_outage(error):
        return SendError("The database was unavailable.")
    logger.error("A message could not be prepared for sending", exc_info=error)
    return SendError("Internal error. The server's log has the cause.")


@transaction.atomic
def _record_failure(message: Outgoing, held: QuerySet[Outgoing], error: SendError) -> int:
    attempts = message.attempts + 1
    freed = {"lease": None, "lease_until": None, "attempts": attempts, "error": str(error)}
    if not error.permanent and attempts < MOST_ATTEMPTS:
        pause = min(2 ** (attempts - 1), _LONGEST_PAUSE_SECONDS)
        if error.retry_after:
            pause = min(max(error.retry_after, 1), _LONGEST_ASKED_WAIT_SECONDS)
        return held.update(due_at=Now() + timedelta(seconds=pause), **freed)
    logger.warning("A message of bot %s was not delivered: %s", message.bot.slug, error)
    if message.kind == Outgoing.Kind.FAREWELL:
        return held.delete()[0]  # the address must not stay
    _mark_turn(message, Turn.Delivery.FAILED)
    return held.update(state=Outgoing.State.FAILED, **freed)
