"""Telegram's chats as addresses: `<chat id>`, or `<chat id>:<topic id>` for a topic in a group."""

from django.db import transaction
from django.db.models import Q, Value
from django.db.models.functions import Concat, Substr

from forjbot_core.models import BotConfig, Channel


def address_of(chat_id: int, topic: int | None = None) -> str:
    return f"{chat_id}:{topic}" if topic else str(chat_id)


def destination(address: str) -> dict[str, int | str | None]:
    """The Bot API's arguments for an address. A channel may also be named as @name."""
    chat, _, topic = address.partition(":")
    return {
        "chat_id": int(chat) if chat.removeprefix("-").isdecimal() else chat,
        "message_thread_id": int(topic) if topic.isdecimal() else None,
    }


@transaction.atomic
def migrate_chat(bot: BotConfig, old: int | str, new: int) -> None:
    """A group that becomes a supergroup gets a new id, and keeps its history and what it is still owed."""
    groups = bot.people.filter(channel=Channel.TELEGRAM, is_group=True)
    # If a message under the new id came first, the group already has a new history, which stays the current one.
    if not bot.people.filter(channel=Channel.TELEGRAM, external_id=str(new)).exists():
        groups.filter(external_id=str(old)).update(external_id=str(new))
    owed = bot.outgoing.filter(Q(address=str(old)) | Q(address__startswith=f"{old}:"), channel=Channel.TELEGRAM)
    owed.update(address=Concat(Value(str(new)), Substr("address", len(str(old)) + 1)), route={})
