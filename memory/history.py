"""A person's messages: the one place that writes them, and the recent window (L1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from forjbot_core.errors import InputError
from forjbot_core.models import EndUser
from forjbot_core.people import note_activity
from forjbot_core.search import index_rows
from forjbot_core.text import storable
from memory.facts.record import drop_unsupported_evidence
from memory.locks import lock_person
from memory.models import Conversation, Message, Role, SummaryState
from memory.models.messages import VISIBLE
from memory.parts import add_parts
from memory.style import count_style
from memory.work.plan import plan_work

LONGEST_ID = 200
_STYLE_SAMPLE = 200


class PersonErased(InputError):
    def __init__(self) -> None:
        super().__init__("This person was erased a moment ago.")


@dataclass(frozen=True)
class NewMessage:
    role: str
    text: str
    at: datetime | None = None  # now, if missing; in the bot's time zone, if naive
    speaker: str = ""
    external_id: str = ""
    author: EndUser | None = None
    forwarded: bool = False


def append_messages(person: EndUser, messages: Sequence[NewMessage]) -> list[Message]:
    """Stores and indexes them, and plans the summary and facts. Returns the new rows: a repeated id makes none."""
    now = timezone.now()
    rows = [_row(person, message, now) for message in messages]
    with transaction.atomic():
        if not lock_person(person.pk):
            raise PersonErased
        rows = Message.objects.bulk_create(_without_repeats(person, rows), batch_size=1000)
        if not rows:
            return []
        index_rows(rows, person.bot.language)
        add_parts(rows)
        if written := [row.at for row in rows if row.role == Role.USER]:
            note_activity(person, min(max(written), now))
        _count_style(person, rows)
        plan_work(person)
    return rows


def edit_message(person: EndUser, external_id: str, text: str) -> bool:
    """False if there is no such message. Facts that the new text no longer supports go, and it is read again."""
    with transaction.atomic():
        if not external_id or not lock_person(person.pk):
            return False
        message = person.messages.filter(external_id=external_id).first()
        if message is None:
            return False
        if message.text != (text := storable(text)):
            message.text = text
            message.awaits_extraction = person.is_profiled and message.is_own_words and not message.withheld
            if not message.cleared and not message.withheld:
                message.summary_state = SummaryState.WAITING
            message.awaits_parts = False
            message.save()
            message.parts.all().delete()
            add_parts([message])
            index_rows([message], person.bot.language)
            drop_unsupported_evidence(person, message)
            plan_work(person)
    return True


def visible_messages(person: EndUser) -> QuerySet[Message]:
    """What a prompt may hold: nothing behind a reset, and nothing that mentions a deleted fact."""
    return Message.objects.filter(VISIBLE, user=person)


def recent_messages(person: EndUser, n: int) -> list[Message]:
    """The last `n` by time, oldest first."""
    return list(visible_messages(person).order_by("-at", "-id")[:n])[::-1]


def reset_history(person: EndUser) -> None:
    """Starts afresh. The summary stays as it is, or it would bring back what was cleared; facts are still extracted."""
    with transaction.atomic():
        if lock_person(person.pk):
            uncleared = person.messages.filter(cleared=False)
            uncleared.filter(summary_state=SummaryState.WAITING).update(summary_state=SummaryState.LEFT_OUT)
            uncleared.update(cleared=True)


def _row(person: EndUser, message: NewMessage, now: datetime) -> Message:
    if message.role not in Role.values:
        raise InputError(f"role must be one of {', '.join(Role.values)}, not {message.role!r}.")
    if len(message.external_id) > LONGEST_ID:
        raise InputError(f"A message's id may have at most {LONGEST_ID} characters.")
    at = message.at or now
    row = Message(
        user=person,
        role=message.role,
        text=storable(message.text),
        at=at if timezone.is_aware(at) else at.replace(tzinfo=person.bot.zone),
        speaker=storable(message.speaker)[:200],
        external_id=storable(message.external_id),
        author=message.author,
        forwarded=message.forwarded,
    )
    row.awaits_extraction = person.is_profiled and row.is_own_words
    return row


def _without_repeats(person: EndUser, rows: list[Message]) -> list[Message]:
    ids = [row.external_id for row in rows if row.external_id]
    if not ids:
        return rows
    # The exclusion lets PostgreSQL use the partial unique index.
    seen = set(
        person.messages.filter(external_id__in=ids).exclude(external_id="").values_list("external_id", flat=True)
    )
    fresh = []
    for row in rows:
        if row.external_id not in seen:
            fresh.append(row)
        if row.external_id:
            seen.add(row.external_id)
    return fresh


def _count_style(person: EndUser, rows: list[Message]) -> None:
    own = sorted((row for row in rows if row.is_own_words), key=lambda row: row.at)
    if own and not person.is_group:
        conversation, _ = Conversation.objects.get_or_create(user_id=person.pk)
        conversation.style_counts = count_style(conversation.style_counts, [row.text for row in own[-_STYLE_SAMPLE:]])
        conversation.save(update_fields=["style_counts"])
