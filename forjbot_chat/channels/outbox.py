"""Queueing messages for delivery. Call these in the transaction that decided on the message."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.dispatch import Signal

from forjbot_chat.channels.models import Outgoing
from forjbot_chat.channels.wakeup import announce_work
from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig, Channel, EndUser
from forjbot_core.text import storable

_CALLER_FETCHES = (Channel.API, Channel.CONSOLE)

# Sent with `ids` just before undelivered messages are deleted. A delivered one is deleted too, without it.
discarding = Signal()


def queue_reply(turn: Turn, route: dict[str, Any]) -> Outgoing | None:
    if turn.delivery != Turn.Delivery.PENDING:
        return None
    queue = partial(_queue, turn.bot, turn.channel, turn.user.external_id, turn.reply, route=route)
    if turn.pk is None:
        # The turn went with the person it erased. Only the address remains, until the confirmation is sent.
        return queue(kind=Outgoing.Kind.FAREWELL)
    return queue(kind=Outgoing.Kind.REPLY, turn=turn, user=turn.user)


def send_to_person(person: EndUser, text: str) -> Outgoing | None:
    """An operator's words, after whatever the person is still owed. None if the channel cannot be written to."""
    if person.channel in _CALLER_FETCHES:
        return None
    return _queue(person.bot, person.channel, person.external_id, text, kind=Outgoing.Kind.OPERATOR, user=person)


def send_notice(bot: BotConfig, chat_id: str | int, text: str, *, about: EndUser | None = None) -> Outgoing:
    """Plain text to any Telegram chat. If it has not gone when `about` is erased, it never does."""
    return _queue(bot, Channel.TELEGRAM, str(chat_id).strip(), text, kind=Outgoing.Kind.NOTICE, user=about)


def troubled() -> QuerySet[Outgoing]:
    """Messages whose last attempt failed, whether or not there will be another."""
    return Outgoing.objects.exclude(error="")


@transaction.atomic
def retry(messages: QuerySet[Outgoing]) -> int:
    """Try them now, each from the part where it stopped."""
    if not (chosen := list(messages.values_list("pk", flat=True))):
        return 0
    Turn.objects.filter(outgoing__in=chosen).update(delivery=Turn.Delivery.PENDING)
    announce_work()
    return Outgoing.objects.filter(pk__in=chosen).update(state=Outgoing.State.PENDING, attempts=0, due_at=Now())


@transaction.atomic
def discard(messages: QuerySet[Outgoing]) -> None:
    chosen = list(messages.values_list("pk", flat=True))
    Turn.objects.filter(outgoing__in=chosen).update(delivery=Turn.Delivery.FAILED)
    discarding.send(Outgoing, ids=chosen)
    Outgoing.objects.filter(pk__in=chosen).delete()


@transaction.atomic
def _queue(bot: BotConfig, channel: str, address: str, text: str, **fields: Any) -> Outgoing:
    announce_work()
    return Outgoing.objects.create(bot=bot, channel=channel, address=address, text=storable(text), **fields)
