"""Queueing work on Django-Q.

A job runs at most once. What is still to do is kept on the job's own rows, and each app's sweep queues it again.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.tasks import async_task

from forjbot_core.models import Heartbeat

BACKGROUND = "background"
REPLIES = "replies"
_SILENCE_OF_A_DEAD_WORKER = timedelta(seconds=45)


def enqueue(job: Callable[..., object], *ids: int | str | None, cluster: str = BACKGROUND) -> None:
    """Queue a module-level function, to run once the caller's transaction commits."""
    push = partial(async_task, f"{job.__module__}.{job.__name__}", *ids, cluster=cluster)
    if settings.Q_CLUSTER.get("orm"):
        push()
    else:
        transaction.on_commit(push, robust=True)


def queue_length(cluster: str = BACKGROUND) -> int:
    return get_broker(cluster).queue_size() or 0


def record_heartbeat(cluster: str) -> None:
    beat = Heartbeat(name=cluster, seen_at=timezone.now())
    Heartbeat.objects.bulk_create([beat], update_conflicts=True, unique_fields=["name"], update_fields=["seen_at"])


def worker_seen(cluster: str = BACKGROUND) -> bool:
    return Heartbeat.objects.filter(name=cluster, seen_at__gte=timezone.now() - _SILENCE_OF_A_DEAD_WORKER).exists()
