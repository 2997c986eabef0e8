"""One Django-Q cluster, with its heartbeat and its sweeps."""

import contextlib
import logging
import os
import signal
import time
from collections.abc import Callable

import psutil
from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django_q.cluster import Cluster
from django_q.signals import post_spawn

from forjbot_chat.channels.replies import wake_replies
from forjbot_core.database import use_connection_pool
from forjbot_core.discovery import modules_offering
from forjbot_core.jobs import BACKGROUND, REPLIES, queue_length, record_heartbeat
from forjbot_site.schedules import install_schedules

logger = logging.getLogger(__name__)

_SWEEP_SECONDS = {BACKGROUND: 15, REPLIES: 3}
_LONGEST_QUEUE_WORTH_A_SWEEP = 20
_LOWER_PRIORITY = 10


def run_cluster(name: str) -> None:
    """Runs until any process of the cluster dies, and leaves it to the supervisor to start a whole new one.

    Django-Q would replace that process alone, but one killed while holding the shared queue's lock hangs the rest.
    """
    if name == BACKGROUND:
        install_schedules()
        os.nice(_LOWER_PRIORITY)
    else:
        post_spawn.connect(_pool_connections)
    connection.close()  # a connection does not survive a fork
    cluster = Cluster()
    cluster.start()
    # Django-Q's own handlers would wait for jobs that can take hours. Whatever is cut short is swept up later.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    sentinel = psutil.Process(cluster.sentinel.pid)
    members = [sentinel, *sentinel.children()]
    next_sweep = 0.0
    while all(map(_is_alive, members)):
        if time.monotonic() >= next_sweep:
            next_sweep = time.monotonic() + _SWEEP_SECONDS[name]
            _attempt(lambda: _sweep(name))
        time.sleep(0.5)
    os._exit(1)  # an ordinary exit would wait for the sentinel


def _pool_connections(**signal_arguments: object) -> None:
    use_connection_pool()


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _sweep(name: str) -> None:
    record_heartbeat(name)
    # Behind a long queue a sweep would only repeat the jobs that are waiting in it.
    if queue_length(name) < _LONGEST_QUEUE_WORTH_A_SWEEP:
        sweeps = [module.sweep for module in modules_offering("tasks", "sweep")]
        for sweep in sweeps if name == BACKGROUND else [wake_replies]:
            _attempt(sweep)


def _attempt(action: Callable[[], object]) -> None:
    close_old_connections()
    try:
        action()
    except (OperationalError, InterfaceError) as error:
        logger.warning("A sweep could not use the database: %s", error)
    except Exception:
        logger.exception("A sweep failed")
