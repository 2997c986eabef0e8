"""One running turn per conversation. A lease is renewed while its holder lives, and anyone may take a dead one."""

import logging
import threading
import time
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from forjbot_chat.models import UNFINISHED, Turn
from forjbot_core.search.scope import run_sql

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
_RENEW_EVERY_SECONDS = 5
# An older turn can become visible after a newer one began: the running one still goes first.
_CLAIM = """
UPDATE forjbot_chat_turn turn
SET state = 'running', lease = %(lease)s, lease_until = statement_timestamp() + %(length)s, attempts = attempts + 1
WHERE id = %(turn)s AND (
    state = 'running' AND lease_until < statement_timestamp()
    OR state = 'queued' AND NOT EXISTS (
        SELECT FROM forjbot_chat_turn older
        WHERE older.user_id = turn.user_id AND older.state IN ('queued', 'running') AND older.id < turn.id
            AND older.id <> ALL(%(ahead_of)s::bigint[])
    )
) RETURNING id
"""


class LeaseLost(Exception):
    """Another worker has the turn now, or the person was erased."""


def claim(turn: Turn, ahead_of: Collection[int] = ()) -> bool:
    """Take the turn if no live worker holds it and its person has no older unfinished one, bar those in `ahead_of`."""
    lease = uuid.uuid4()
    try:
        with transaction.atomic():
            taken = run_sql(_CLAIM, {"turn": turn.pk, "ahead_of": list(ahead_of), "lease": lease, "length": LEASE})
    except IntegrityError:
        return False
    if taken:
        turn.state, turn.lease, turn.attempts = Turn.State.RUNNING, lease, turn.attempts + 1
    return bool(taken)


def still_held(turn: Turn) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn.pk, state=Turn.State.RUNNING, lease=turn.lease, lease_until__gte=Now())


def fail_abandoned_inline_turns() -> None:
    """Their callers are gone and got no reply, so they will ask again. Left alone, they would block the person."""
    Turn.objects.filter(inline=True, state__in=UNFINISHED, lease_until__lt=Now()).update(
        state=Turn.State.FAILED, dedupe_key="", degraded=["The server stopped before it could reply."]
    )


def free_dead_leases() -> None:
    """The turns of a worker that died go back to the queue."""
    fail_abandoned_inline_turns()
    dead = Turn.objects.filter(inline=False, state=Turn.State.RUNNING, lease_until__lt=Now())
    with transaction.atomic():
        unlocked = dead.select_for_update(skip_locked=True, no_key=True).values("pk")
        Turn.objects.filter(pk__in=unlocked).update(state=Turn.State.QUEUED, lease=None, lease_until=None)


class _Keeper:
    """Renews the leases of this whole process from one thread, for any model with `lease` and `lease_until`."""

    def __init__(self) -> None:
        self._rows: list[Any] = []
        self._lock = threading.Lock()
        self._running = False

    @contextmanager
    def keeping(self, row: Any) -> Iterator[None]:
        with self._lock:
            self._rows.append(row)
            if not self._running:
                self._running = True
                threading.Thread(target=self._renew_while_needed, name="leases", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._rows = [kept for kept in self._rows if kept is not row]

    def _renew_while_needed(self) -> None:
        while True:
            time.sleep(_RENEW_EVERY_SECONDS)
            with self._lock:
                rows = list(self._rows)
                if not rows:
                    self._running = False
                    return
            try:
                for model in {type(row) for row in rows}:
                    _renew(model, [row for row in rows if type(row) is model])
            except Error as error:
                logger.warning("Could not renew leases: %s", error)
            finally:
                connection.close()


@transaction.atomic
def _renew(model: Any, rows: list[Any]) -> None:
    held = model.objects.filter(pk__in=[row.pk for row in rows], lease__in=[row.lease for row in rows])
    # A locked row is being committed, and must not hold up the others.
    unlocked = held.select_for_update(skip_locked=True, no_key=True).values("pk")
    model.objects.filter(pk__in=unlocked).update(lease_until=Now() + LEASE)


keeping_alive = _Keeper().keeping
