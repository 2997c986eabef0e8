"""Deciding when a person's history is owed a summary or an extraction, and queueing what is due."""

from datetime import datetime, timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from forjbot_core.jobs import queue_length
from forjbot_core.models import BotConfig, EndUser, ModelProvider
from memory.models import MemoryTask, SummaryState
from memory.work.lease import ready_tasks
from memory.work.run import queue_tasks, why_waiting

QUIET_AFTER = timedelta(minutes=2)
# While a person keeps writing, failed work is tried this often, however far it has backed off.
RETRY_WHILE_ACTIVE = timedelta(seconds=30)
_LOST_FROM_AN_EMPTY_QUEUE = timedelta(seconds=20)
_LOST_FROM_A_BUSY_QUEUE = timedelta(minutes=15)
_MOST_QUEUED_PER_BOT = 100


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
    if due_at <= timezone.now():
        _queue_for(person)


def extract_now(person: EndUser) -> None:
    """Ends the wait for the conversation to go quiet. A failed task keeps its own time."""
    now = timezone.now()
    scheduled = MemoryTask.objects.filter(user=person, kind=MemoryTask.Kind.FACTS, failed_at=None, due_at__gt=now)
    if scheduled.update(due_at=now):
        _queue_for(person)


def retry_now(person: EndUser) -> None:
    """Runs what is owed without waiting for a retry, or for the conversation to go quiet."""
    now = timezone.now()
    MemoryTask.objects.filter(user=person, due_at__gt=now).update(due_at=now)
    _queue_for(person)


def retry_after_new_settings(instance: BotConfig | ModelProvider, **_signal: object) -> None:
    """What failed under a bot's or a provider's old settings does not wait out its pause."""
    mended = Q(user__bot=instance) if isinstance(instance, BotConfig) else Q(user__bot__provider=instance)
    now = timezone.now()
    MemoryTask.objects.filter(mended, failed_at__isnull=False, due_at__gt=now).update(due_at=now)


def queue_due_tasks() -> None:
    """Queues what has come due, and what a killed worker or a missing model left behind."""
    lost_after = _LOST_FROM_A_BUSY_QUEUE if queue_length() else _LOST_FROM_AN_EMPTY_QUEUE
    in_queue = Q(queued_at__gte=timezone.now() - lost_after)
    unqueued = ready_tasks().exclude(in_queue)
    for bot in BotConfig.objects.filter(pk__in=unqueued.values("user__bot")).select_related("provider"):
        # A long backlog goes in by parts, so that documents and other bots get their turn.
        places = _MOST_QUEUED_PER_BOT - MemoryTask.objects.filter(in_queue, user__bot=bot).count()
        if places > 0 and not why_waiting(bot):
            queue_tasks(unqueued.filter(user__bot=bot).order_by("due_at")[:places])


def _queue_for(person: EndUser) -> None:
    if not why_waiting(person.bot):
        queue_tasks(ready_tasks().filter(user=person, queued_at=None))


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
