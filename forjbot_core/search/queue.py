"""Queues at most one upkeep job for a scope."""

from forjbot_core.jobs import enqueue
from forjbot_core.search.scope import Scope, run_sql
from forjbot_core.search.upkeep import upkeep_slice
from forjbot_core.search_index.models import QueuedUpkeep

# The share lock makes a job that starts now wait for this transaction, so that it sees the rows written here.
MARK = """
INSERT INTO search_queuedupkeep (kind, scope_id, queued_at) SELECT %(kind)s, %(scope_id)s, now()
WHERE NOT EXISTS (
    SELECT FROM search_queuedupkeep WHERE kind = %(kind)s AND scope_id = %(scope_id)s FOR KEY SHARE SKIP LOCKED
) RETURNING id
"""


def queue_upkeep(scope: Scope) -> None:
    if run_sql(MARK, scope.lookup):
        enqueue(run_upkeep, *scope)


def run_upkeep(kind: str, scope_id: int) -> None:
    """The background job. It does a slice and queues the rest, so that other jobs get their turn."""
    scope = Scope(kind, scope_id)
    QueuedUpkeep.objects.filter(**scope.lookup).delete()
    if upkeep_slice(scope):
        queue_upkeep(scope)
