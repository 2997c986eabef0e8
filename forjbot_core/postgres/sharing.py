"""One embedded PostgreSQL for `serve`, commands and MCP servers: the last one to leave stops it.

Each user holds a shared lock, which the kernel releases if the user is killed.
"""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from forjbot_core.errors import SetupError
from forjbot_core.home import home
from forjbot_core.postgres import layout, server

if sys.platform != "win32":
    import fcntl

_membership: IO[str] | None = None


def is_embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


def join() -> None:
    """Make sure the server runs, and keep it running until this process leaves. Call again to revive it."""
    global _membership
    if sys.platform == "win32":
        raise SetupError("The embedded PostgreSQL does not run on Windows. Use WSL, or set DATABASE_URL.")
    with _control_lock():
        if _membership is None:
            _membership = (layout.root_folder() / "users.lock").open("w")
            fcntl.flock(_membership, fcntl.LOCK_SH)
            atexit.register(leave)
        server.start()


def leave() -> None:
    global _membership
    if _membership is None:
        return
    membership, _membership = _membership, None
    with membership:
        if not layout.root_folder().exists():
            return
        with _control_lock():
            try:
                fcntl.flock(membership, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                pass
            else:
                server.stop()
            # Inside the control lock, or two processes leaving at once would each see the other and both stay.
            fcntl.flock(membership, fcntl.LOCK_UN)


@contextmanager
def _control_lock() -> Iterator[None]:
    home().mkdir(mode=0o711, parents=True, exist_ok=True)
    layout.root_folder().mkdir(exist_ok=True)
    layout.root_folder().chmod(0o711)
    with (layout.root_folder() / "control.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
