"""What `serve`, `web` and `worker` start."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection
from filelock import FileLock, Timeout

from forjbot_core.errors import SetupError
from forjbot_core.home import home, private_folder
from forjbot_core.inference.embedding import embedder_is_local
from forjbot_core.jobs import BACKGROUND, REPLIES
from forjbot_core.postgres import server, sharing
from forjbot_site.processes.supervisor import Child, Supervisor

logger = logging.getLogger(__name__)


def model_servers() -> list[Child]:
    wanted = {
        "embedder": embedder_is_local(),
        "local-llm": os.environ.get("FORJBOT_LLM_GGUF") and not os.environ.get("FORJBOT_LLM_URL"),
    }
    return [Child(role) for role, needed in wanted.items() if needed]


def workers() -> list[Child]:
    return [Child(REPLIES), Child(BACKGROUND)]


@contextmanager
def only_serve_of_this_home() -> Iterator[None]:
    lock = FileLock(private_folder("run") / "serve.lock")
    try:
        lock.acquire(timeout=3)
    except Timeout:
        raise SetupError(f"`forjbot serve` is already running for {home()}.") from None
    try:
        yield
    finally:
        lock.release()


def supervise(supervisor: Supervisor) -> None:
    connection.close()
    chores: list[Callable[[], None]] = [_revive_database] if sharing.is_embedded() else []
    supervisor.run(chores)


def _revive_database() -> None:
    if server.postmaster() is None:
        logger.warning("PostgreSQL has stopped. Restarting it.")
        try:
            sharing.join()
        except (SetupError, OSError) as error:
            logger.error("%s", error)
