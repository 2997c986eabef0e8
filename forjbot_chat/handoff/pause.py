"""Pausing and resuming the bot in one chat.

Each write takes the person's lock, which a turn's commit holds while it asks `is_paused`: a reply is either committed
before the pause, or dropped.
"""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from forjbot_chat.handoff.models import Handoff
from forjbot_chat.notifications.sending import notify
from forjbot_core.errors import InputError
from forjbot_core.models import Channel, EndUser
from forjbot_core.text import storable
from memory.history import PersonErased
from memory.locks import lock_person

_LONGEST_REASON = 500


def is_paused(person: EndUser, *, since: datetime | None = None) -> bool:
    """With `since`, also if an operator replied after that time and has handed back: the bot's reply is stale."""
    paused = Q(closed_at=None)
    return Handoff.objects.filter(paused | Q(replied_at__gt=since) if since else paused, user=person).exists()


def open_handoff(person: EndUser) -> Handoff | None:
    return Handoff.objects.filter(user=person, closed_at=None).select_related("operator").first()


@transaction.atomic
def pause_bot(person: EndUser, source: Handoff.Source, reason: str = "", operator: User | None = None) -> Handoff:
    """Operators are notified once: asking again while the chat is paused only returns its handoff."""
    if person.channel == Channel.CONSOLE:
        raise InputError("A test chat cannot be handed to an operator.")
    if not lock_person(person.pk):
        raise PersonErased
    if handoff := open_handoff(person):
        if operator and operator != handoff.operator:
            handoff.operator = operator
            handoff.save(update_fields=["operator"])
        return handoff
    reason = storable(reason).strip()[:_LONGEST_REASON]
    handoff = Handoff.objects.create(bot_id=person.bot_id, user=person, source=source, reason=reason, operator=operator)
    notify(handoff)
    return handoff


@transaction.atomic
def resume_bot(person: EndUser) -> None:
    if lock_person(person.pk):
        Handoff.objects.filter(user=person, closed_at=None).update(closed_at=timezone.now())
