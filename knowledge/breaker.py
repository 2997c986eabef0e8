"""A circuit breaker. After a failure, callers are refused at once, and only a background probe waits."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from knowledge.errors import Unavailable

T = TypeVar("T")


class Breaker:
    def __init__(
        self,
        service: str,
        *,
        probe: Callable[[], object],
        is_outage: Callable[[Exception], bool],
        timeout: float | None = None,
        retry_seconds: float = 1.0,
        cold: bool = False,
        on_recovery: Callable[[], None] = lambda: None,
    ) -> None:
        """A `cold` service counts as down until its first probe, which may take as long as it needs, has passed."""
        self._service, self._probe, self._is_outage = service, probe, is_outage
        self._timeout, self._retry_seconds = timeout, retry_seconds
        self._on_recovery = on_recovery
        self._pool = ThreadPoolExecutor(8, thread_name_prefix="knowledge-call")
        self._lock = threading.Lock()
        self._prober: threading.Thread | None = None
        self._next_probe = 0.0
        self._failure = f"{service} is still starting" if cold else None

    def failure(self, patience: float = 0.0) -> str | None:
        """Why the service cannot be used. Starts a probe if one is due, and waits up to `patience` seconds for it."""
        if self._failure is None:
            return None
        with self._lock:
            idle = self._prober is None or not self._prober.is_alive()
            if idle and (patience or time.monotonic() >= self._next_probe):
                self._prober = threading.Thread(target=self._try_again, name="knowledge-probe", daemon=True)
                self._prober.start()
            prober = self._prober
        if prober and patience:
            prober.join(patience)
        return self._failure

    def call(self, action: Callable[[], T]) -> T:
        """For a caller who is waiting: gives up after the timeout."""
        if self._timeout is None or self._failure:
            return self.call_patiently(action)
        running = self._pool.submit(self.call_patiently, action)
        if not wait([running], self._timeout).done:
            running.cancel()
            raise self._trip(f"no answer in {self._timeout:g} s")
        return running.result()

    def call_patiently(self, action: Callable[[], T]) -> T:
        """For background work: runs in this thread, for as long as it takes."""
        if failure := self.failure():
            raise Unavailable(failure)
        try:
            return action()
        except Exception as error:
            if isinstance(error, Unavailable) or not self._is_outage(error):
                raise
            raise self._trip(_first_line(error)) from error

    def _trip(self, cause: str) -> Unavailable:
        self._next_probe = time.monotonic() + self._retry_seconds
        self._failure = f"{self._service} is unavailable ({cause})"
        return Unavailable(self._failure)

    def _try_again(self) -> None:
        try:
            self._probe()
        except Exception as error:
            self._trip(_first_line(error))
        else:
            self._failure = None
            self._on_recovery()


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300].rstrip(".")
