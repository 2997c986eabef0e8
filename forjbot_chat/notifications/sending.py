"""Queueing notifications, and one attempt at each."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from crm.models import Lead
from forjbot_chat.channels import outbox
from forjbot_chat.channels.errors import SendError
from forjbot_chat.channels.models import Outgoing
from forjbot_chat.channels.webhook.signing import post_signed
from forjbot_chat.handoff.models import Handoff
from forjbot_chat.notifications.content import as_event, as_text
from forjbot_chat.notifications.models import Notification, Recipient
from forjbot_core.errors import for_people
from forjbot_core.jobs import enqueue
from memory.locks import lock_person

State = Notification.State

# The pause after each failed attempt: about a day in all.
_PAUSES = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 30, 120, 360, 900)]
_LONGEST_PAUSE = timedelta(days=1)
_LONGEST_ATTEMPT = timedelta(minutes=2)


def notify(about: Lead | Handoff, *, is_update: bool = False) -> None:
    """Call in the transaction that created the lead or the handoff, or that gave the lead a new contact."""
    field = "lead" if isinstance(about, Lead) else "handoff"
    recipients = Recipient.objects.filter(bot_id=about.bot_id, **{f"{field}s": True}).only("pk")
    if is_update:
        # One that has not been tried will tell of the new contact too. The lock keeps it so until this commits.
        untried = about.notifications.filter(state=State.PENDING, attempts=0).select_for_update(no_key=True)
        recipients = recipients.exclude(pk__in=list(untried.values_list("recipient", flat=True)))
    _queue(recipients, user_id=about.user_id, is_update=is_update, **{field: about})


@receiver(outbox.discarding)
def _note_discarded(ids: list[int], **_signal: object) -> None:
    error = for_people("It was deleted before it could be delivered.")
    Notification.objects.filter(outgoing__in=ids).update(state=State.FAILED, error=error)


def send_test(recipients: Iterable[Recipient]) -> None:
    _queue(recipients)


@transaction.atomic
def retry(notifications: QuerySet[Notification]) -> int:
    """Try now whatever has not been delivered."""
    chosen = Notification.objects.filter(pk__in=list(notifications.values_list("pk", flat=True)))
    in_the_outbox = outbox.retry(Outgoing.objects.filter(pk__in=chosen.values("outgoing")))
    undelivered = chosen.exclude(state=State.SENT).exclude(error="")
    for pk in undelivered.values_list("pk", flat=True):
        enqueue(send_notification, pk)
    return in_the_outbox + undelivered.update(state=State.PENDING, attempts=0, due_at=timezone.now())


def send_notification(notification_id: int) -> None:
    row, now = Notification.objects.filter(pk=notification_id), timezone.now()
    # Moving the due time claims it: a second job finds nothing to do, and a dead worker's claim runs out.
    if not row.filter(state=State.PENDING, due_at__lte=now).update(
        attempts=F("attempts") + 1, due_at=now + _LONGEST_ATTEMPT
    ):
        return
    notification = row.select_related("recipient__bot", "user", "lead__user", "lead__owner", "handoff__user").first()
    if notification is None:
        return
    recipient = notification.recipient
    if recipient.kind == Recipient.Kind.TELEGRAM:
        _pass_to_the_outbox(notification)
        return
    try:
        if not recipient.secret:
            raise SendError("The signing secret cannot be read. Add this recipient again.", permanent=True)
        post_signed(recipient.address, recipient.secret, str(notification.event_id), as_event(notification))
    except SendError as error:
        row.update(error=str(error), **_after_failure(notification.attempts, error))
    else:
        row.update(state=State.SENT, error="")


def _queue(recipients: Iterable[Recipient], **subject: Any) -> None:
    for recipient in recipients:
        enqueue(send_notification, Notification.objects.create(recipient=recipient, **subject).pk)


@transaction.atomic
def _pass_to_the_outbox(notification: Notification) -> None:
    if notification.user_id and not lock_person(notification.user_id):
        return
    recipient, row = notification.recipient, Notification.objects.filter(pk=notification.pk)
    if row.filter(state=State.PENDING).update(state=State.SENT, error=""):
        text = as_text(notification)
        row.update(outgoing=outbox.send_notice(recipient.bot, recipient.address, text, about=notification.user))


def _after_failure(attempts: int, error: SendError) -> dict[str, Any]:
    if error.permanent or attempts > len(_PAUSES):
        return {"state": State.FAILED}
    asked_for = timedelta(seconds=min(error.retry_after or 0, _LONGEST_PAUSE.total_seconds()))
    return {"due_at": timezone.now() + max(_PAUSES[attempts - 1], asked_for)}
