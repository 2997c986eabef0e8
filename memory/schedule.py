"""Deciding when a person's history is owed a summary or an extraction."""

from datetime import datetime, timedelta

from django.db.models import Count, Max
from django.utils import timezone

from forjbot_core.models import EndUser
from memory.models import MemoryTask, SummaryState

QUIET_AFTER = timedelta(minutes=2)
# While a person keeps writing, failed work is tried this often, however far it has backed off.
RETRY_WHILE_ACTIVE = timedelta(seconds=30)


def plan_work(person: EndUser) -> None:
    """Call with the person locked, after their messages changed."""
    now = timezone.now()
    tasks = {task.kind: task for task in MemoryTask.objects.filter(user=person)}
    for kind, find_due_time in ((MemoryTask.Kind.FACTS, _facts_due), (MemoryTask.Kind.SUMMARY, _summary_due)):
        task = tasks.get(kind)
        if task and task.due_at <= now:
            continue
        if task and task.failed_at:
            make_due(person, kind, min(task.due_at, task.failed_at + RETRY_WHILE_ACTIVE))
        elif due_at := find_due_time(person, now):
            make_due(person, kind, due_at)


def make_due(person: EndUser, kind: str, due_at: datetime) -> None:
    task = MemoryTask(user=person, kind=kind, due_at=due_at)
    MemoryTask.objects.bulk_create(
        [task], update_conflicts=True, unique_fields=["user", "kind"], update_fields=["due_at"]
    )


def _facts_due(person: EndUser, now: datetime) -> datetime | None:
    unread = person.messages.filter(awaits_extraction=True).aggregate(count=Count("id"), last=Max("at"))
    if not unread["count"]:
        return None
    if unread["count"] >= person.bot.extract_every_n:
        return now
    return max(now, min(unread["last"], now) + QUIET_AFTER)


def _summary_due(person: EndUser, now: datetime) -> datetime | None:
    waiting = person.messages.filter(summary_state=SummaryState.WAITING).count()
    return now if waiting >= person.bot.compress_after else None
