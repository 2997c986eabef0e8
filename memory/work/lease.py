"""One worker per task. A lease is short and renewed, so a killed worker's task is free long before a slow call ends."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.models import MemoryTask

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RENEW_EVERY_SECONDS = 5.0


def ready_tasks() -> QuerySet[MemoryTask]:
    """Those that are due and that no live worker holds."""
    now = timezone.now()
    return MemoryTask.objects.filter(Q(lease_until=None) | Q(lease_until__lt=now), due_at__lte=now)


def claim(task_id: int) -> MemoryTask | None:
    lease = uuid.uuid4()
    if not ready_tasks().filter(pk=task_id).update(lease=lease, lease_until=timezone.now() + LEASE, queued_at=None):
        return None
    return MemoryTask.objects.select_related("user__bot__provider").filter(pk=task_id, lease=lease).first()


def still_held(task: MemoryTask) -> QuerySet[MemoryTask]:
    return MemoryTask.objects.filter(pk=task.pk, lease=task.lease)


@contextmanager
def renewing(task: MemoryTask) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_EVERY_SECONDS):
            try:
                still_held(task).update(lease_until=timezone.now() + LEASE)
            except Error as error:
                logger.warning("Could not renew a memory task's lease: %s", error)
            finally:
                connection.close()

    threading.Thread(target=renew, name="memory-lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
