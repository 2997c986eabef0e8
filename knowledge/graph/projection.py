"""Brings Neo4j in line with the edges in PostgreSQL, whatever it held before."""

from django.db import connection, transaction

from knowledge.graph.neo4j import Neo4jGraph, Neo4jSettings
from knowledge.graph.postgres import edges_of
from knowledge.models import Project

BATCH = 500


def projection_of(project: Project, settings: Neo4jSettings) -> Neo4jGraph:
    return Neo4jGraph(settings, str(project.graph_scope))


def current_version(project: Project) -> int | None:
    """None if the project was deleted."""
    return Project.objects.filter(pk=project.pk).values_list("version", flat=True).first()


def project_batch(project: Project, graph: Neo4jGraph) -> bool:
    """True when there is more to do. Raises Neo4jDown."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtextextended('knowledge projection', %s))", [project.pk])
        # Read before the edges: a change in between leaves the projection marked as behind, never as ahead.
        version = current_version(project) if cursor.fetchone()[0] else None
        if version is None or (projected := graph.version()) == version:
            return False
        if projected is None:
            graph.ensure_indexes()
        with_edges = project.records.filter(pk__in=project.edges.values("record"))
        wanted = {record_id: str(stamp) for record_id, stamp in with_edges.values_list("record_id", "graph_stamp")}
        held = graph.stamps()
        differing = sorted(i for i in wanted.keys() | held.keys() if wanted.get(i) != held.get(i))
        if batch := differing[:BATCH]:
            edges = edges_of(project.edges.filter(record__record_id__in=[i for i in batch if i in wanted]))
            graph.replace([record_id for record_id in batch if record_id in held], edges, wanted)
        if len(differing) > BATCH:
            return True
        graph.finish(version)
    return current_version(project) != version
