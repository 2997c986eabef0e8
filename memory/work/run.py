"""Running a task, one batch a job: the model is asked outside any transaction, and the result stored in one."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Protocol

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from forjbot_core.errors import for_people
from forjbot_core.inference.chat import ChatError
from forjbot_core.jobs import enqueue
from forjbot_core.models import BotConfig, EndUser
from forjbot_core.providers import chat_model
from forjbot_core.text import storable
from forjbot_core.usage import out_of_tokens
from memory.extraction.step import Extraction
from memory.locks import lock_person
from memory.model_calls import BackgroundModel
from memory.models import MemoryTask
from memory.summary.step import Compression
from memory.work.lease import claim, renewing, still_held

logger = logging.getLogger(__name__)

# Failed work is never dropped: the last delay repeats.
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (10, 30, 60, 300, 900, 3600, 6 * 3600)]


class Step(Protocol):
    def ask(self, model: BackgroundModel, attempts: int) -> None: ...

    def store(self) -> None: ...

    def has_more(self) -> bool: ...


_STEPS: dict[str, Callable[[EndUser], Step]] = {MemoryTask.Kind.FACTS: Extraction, MemoryTask.Kind.SUMMARY: Compression}


def why_waiting(bot: BotConfig) -> str:
    """What keeps this bot's tasks from running; empty if nothing does."""
    try:
        if chat_model(bot) is None:
            return for_people("No chat model is configured.")
    except ChatError as error:
        return str(error)
    return for_people("The bot has used its tokens for today.") if out_of_tokens(bot) else ""


def queue_tasks(tasks: QuerySet[MemoryTask]) -> None:
    with transaction.atomic():
        # A locked task is being claimed, finished or erased.
        ids = list(tasks.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True))
        MemoryTask.objects.filter(pk__in=ids).update(queued_at=timezone.now())
        for task_id in ids:
            enqueue(run_task, task_id)


def run_task(task_id: int) -> None:
    """The background job."""
    task = claim(task_id)
    if task is None:
        return
    bot = task.user.bot
    if why_waiting(bot) or (client := chat_model(bot)) is None:
        still_held(task).update(lease=None, lease_until=None)
        return
    step = _STEPS[task.kind](task.user)
    try:
        with renewing(task):
            step.ask(BackgroundModel(bot, client, is_test=task.user.is_tester), task.attempts)
            _finish(task, step)
    except ChatError as error:
        _back_off(task, str(error), error.retry_after)
    except Exception:
        logger.exception("Memory task %s failed", task_id)
        _back_off(task, "Internal error. The server's log has the cause.")


def _finish(task: MemoryTask, step: Step) -> None:
    with transaction.atomic():
        if not lock_person(task.user_id) or not still_held(task).select_for_update():
            return  # the person was erased, or the task was taken over or withdrawn
        step.store()
        if step.has_more():
            still_held(task).update(lease=None, lease_until=None, attempts=0, failed_at=None, error="")
            queue_tasks(MemoryTask.objects.filter(pk=task.pk))
        else:
            still_held(task).delete()


def _back_off(task: MemoryTask, reason: str, retry_after: float | None = None) -> None:
    now = timezone.now()
    asked_for = timedelta(seconds=min(retry_after or 0, RETRY_DELAYS[-1].total_seconds()))
    still_held(task).update(
        lease=None,
        lease_until=None,
        attempts=task.attempts + 1,
        failed_at=now,
        error=storable(reason)[:500],
        due_at=now + max(RETRY_DELAYS[min(task.attempts, len(RETRY_DELAYS) - 1)], asked_for),
    )
