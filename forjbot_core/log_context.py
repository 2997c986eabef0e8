"""The turn that the current thread works on, for its log lines."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

current_turn: ContextVar[int | None] = ContextVar("current_turn", default=None)


@contextmanager
def working_on_turn(turn_id: int) -> Iterator[None]:
    token = current_turn.set(turn_id)
    try:
        yield
    finally:
        current_turn.reset(token)
