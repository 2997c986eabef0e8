"""The server's indexing job: at most one in the queue for each project."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from forjbot_core.jobs import enqueue
from knowledge.graph.neo4j import Neo4jGraph, neo4j_settings
from knowledge.index import indexer, upkeep
from knowledge.models import Project

LOST_AFTER = timedelta(seconds=40)


def request_indexing(project: Project) -> None:
    now = timezone.now()
    idle = Project.objects.filter(Q(queued_at=None) | Q(queued_at__lt=now - LOST_AFTER), pk=project.pk)
    if not idle.exists():
        return
    with transaction.atomic():
        # While the indexer holds the row, a caller does not wait for it: the sweep finds whatever it missed.
        if list(idle.select_for_update(no_key=True, skip_locked=True).values_list("pk")):
            idle.update(queued_at=now)
            enqueue(index_project, project.pk)


def index_project(project_id: int) -> None:
    """One step, then back to the end of the queue. The shared search queues the vectors itself."""
    Project.objects.filter(pk=project_id).update(queued_at=None)
    if not (project := Project.objects.filter(pk=project_id).first()):
        return
    more = indexer.sync_batch(project) or upkeep.project_graph(project) or upkeep.extract_facts(project)
    if more or upkeep.has_unindexed_files(project):
        request_indexing(project)


def forget_projection(scope: str) -> None:
    if settings := neo4j_settings():
        Neo4jGraph(settings, scope).clear()
