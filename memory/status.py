"""What memory still owes a bot, and why."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from forjbot_core.models import BotConfig, EndUser
from forjbot_core.search import missing_vectors
from memory.models import MemoryTask, Message, MessagePart, UserFact
from memory.work.run import why_waiting


@dataclass(frozen=True)
class TaskStatus:
    kind: str  # facts or summary
    state: str  # waiting (for a model), scheduled, pending or failed
    attempts: int
    error: str  # why it waits, or why it last failed
    next_attempt_at: datetime | None


def pending(bot: BotConfig) -> int:
    """Work that is under way or about to be. What waits for a model, a retry or a quiet moment is not."""
    tasks = 0 if why_waiting(bot) else _tasks(bot).filter(due_at__lte=timezone.now()).count()
    undivided = Message.objects.filter(user__bot=bot, awaits_parts=True).count()
    searchable = (Message, MessagePart, UserFact)
    return tasks + undivided + sum(missing_vectors(model.objects.filter(user__bot=bot)) for model in searchable)


def waiting(bot: BotConfig) -> int:
    return _tasks(bot).count() if why_waiting(bot) else 0


def failing(bots: Collection[BotConfig]) -> QuerySet[MemoryTask]:
    """Tasks whose last attempt failed. They are retried, ever more rarely."""
    return MemoryTask.objects.filter(user__bot__in=bots, failed_at__isnull=False).order_by("-failed_at")


def tasks_of(person: EndUser) -> list[TaskStatus]:
    obstacle, now = why_waiting(person.bot), timezone.now()
    return [
        TaskStatus(
            kind=task.kind,
            state="waiting"
            if obstacle
            else "pending"
            if task.due_at <= now
            else "failed"
            if task.error
            else "scheduled",
            attempts=task.attempts,
            error=obstacle or task.error,
            next_attempt_at=None if obstacle else task.due_at,
        )
        for task in person.memory_tasks.order_by("kind")
    ]


def _tasks(bot: BotConfig) -> QuerySet[MemoryTask]:
    return MemoryTask.objects.filter(user__bot=bot)
