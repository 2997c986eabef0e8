"""Keeping child processes running, and leaving none behind."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

INCURABLE = 2  # a child's exit code for a setting that a restart cannot cure
_TICK_SECONDS = 0.25
_STOP_SECONDS = 6
_LONGEST_PAUSE_SECONDS = 15
_STABLE_AFTER_SECONDS = 10


@dataclass
class Child:
    role: str  # see forjbot_site.processes.child
    socket_fd: int | None = None
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _started_at: float = field(default=0.0, init=False)
    _pause: float = field(default=0.0, init=False)
    _next_start: float = field(default=0.0, init=False)

    def keep_running(self) -> None:
        now = time.monotonic()
        if self._process and (code := self._process.poll()) is not None:
            self.kill()
            if code == INCURABLE:
                logger.error("The %s process cannot run with these settings. ForjBot goes on without it.", self.role)
                self._next_start = float("inf")
                return
            crashed_early = now - self._started_at < _STABLE_AFTER_SECONDS
            self._pause = min(max(2 * self._pause, 0.5), _LONGEST_PAUSE_SECONDS) if crashed_early else 0
            self._next_start = now + self._pause
            logger.warning("The %s process ended with code %s. Restarting it.", self.role, code)
        if self._process is None and now >= self._next_start:
            fds = [] if self.socket_fd is None else [self.socket_fd]
            # -P: packages in the user's working directory must not stand in for ours.
            command = [sys.executable, "-P", "-m", "forjbot_site.processes.child", self.role, *map(str, fds)]
            # Its own group, so that all it starts can be ended with it. The pipe tells it if we are killed.
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=fds, process_group=0)
            self._started_at = now

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def kill(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            if self._process.stdin:
                self._process.stdin.close()
            self._process = None


class Supervisor:
    """Use as a context manager. From then on SIGINT, SIGTERM and SIGHUP end `run`, or the start-up before it."""

    def __init__(self) -> None:
        self._children: list[Child] = []
        self._stopping = threading.Event()
        self._running = False

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, self._on_signal)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        for child in self._children:
            child.ask_to_stop()
        deadline = time.monotonic() + _STOP_SECONDS
        while any(child.is_running() for child in self._children) and time.monotonic() < deadline:
            time.sleep(0.05)
        for child in self._children:
            child.kill()

    def start(self, *children: Child) -> None:
        for child in children:
            self._children.append(child)
            child.keep_running()

    def run(self, chores: Sequence[Callable[[], None]] = ()) -> None:
        self._running = True
        while not self._stopping.is_set():
            for chore in (*(child.keep_running for child in self._children), *chores):
                chore()
            time.sleep(_TICK_SECONDS)

    def _on_signal(self, number: int, frame: object) -> None:
        # A second Ctrl-C must not interrupt the clean-up that the first one began.
        if not self._stopping.is_set():
            self._stopping.set()
            if not self._running:
                raise SystemExit(0)
