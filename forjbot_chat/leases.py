"""One running turn per conversation. A lease is renewed while its holder lives, and anyone may take a dead one."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import Exists, F, Q, QuerySet
from django.db.models.functions import Now

from forjbot_chat.models import UNFINISHED, Turn

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
_RENEW_EVERY_SECONDS = 5


class LeaseLost(Exception):
    """Another worker has the turn now, or the person was erased."""


def claim(turn: Turn) -> bool:
    """Take the turn if it is its person's oldest unfinished one and no live worker holds it."""
    lease = uuid.uuid4()
    older = Turn.objects.filter(user_id=turn.user_id, state__in=UNFINISHED, pk__lt=turn.pk)
    # An older turn can become visible after a newer one began: the running one still goes first.
    free = Q(~Exists(older), state=Turn.State.QUEUED) | Q(state=Turn.State.RUNNING, lease_until__lt=Now())
    try:
        with transaction.atomic():
            taken = Turn.objects.filter(free, pk=turn.pk).update(
                state=Turn.State.RUNNING, lease=lease, lease_until=Now() + LEASE, attempts=F("attempts") + 1
            )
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


class _Keeper:
    """Renews the leases of this whole process, from one thread and with one query."""

    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._lock = threading.Lock()
        self._running = False

    @contextmanager
    def keeping(self, turn: Turn) -> Iterator[None]:
        with self._lock:
            self._turns.append(turn)
            if not self._running:
                self._running = True
                threading.Thread(target=self._renew_while_needed, name="leases", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._turns = [kept for kept in self._turns if kept is not turn]

    def _renew_while_needed(self) -> None:
        while True:
            time.sleep(_RENEW_EVERY_SECONDS)
            with self._lock:
                leases = [turn.lease for turn in self._turns]
                if not leases:
                    self._running = False
                    return
            try:
                with transaction.atomic():
                    # A locked row is being committed, and must not hold up the others.
                    held = Turn.objects.filter(state__in=UNFINISHED, lease__in=leases)
                    unlocked = held.select_for_update(skip_locked=True, no_key=True).values("pk")
                    Turn.objects.filter(pk__in=unlocked).update(lease_until=Now() + LEASE)
            except Error as error:
                logger.warning("Could not renew leases: %s", error)
            finally:
                connection.close()


keeping_alive = _Keeper().keeping
