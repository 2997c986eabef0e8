"""A turn's text, piece by piece, while the turn runs in a thread of its own."""

import queue
import threading
from collections.abc import Callable, Iterator

from django.db import connection

from forjbot_chat.models import Turn
from forjbot_core.database import release_connection

Answer = Callable[[Callable[[str], None] | None], Turn]


def pieces_then_turn(answer: Answer) -> Iterator[str | Turn]:
    """Raises what the turn raises. A reader who leaves does not stop it, so the exchange is still stored whole."""
    events: queue.SimpleQueue[str | Turn | Exception] = queue.SimpleQueue()

    def run() -> None:
        result: Turn | Exception
        try:
            result = answer(events.put)
        except Exception as error:
            result = error
        try:
            connection.close()
        finally:
            events.put(result)

    threading.Thread(target=run, name="streamed-turn", daemon=True).start()
    release_connection()
    while isinstance(event := events.get(), str):
        yield event
    if isinstance(event, Exception):
        raise event
    yield event
