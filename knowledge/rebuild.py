from collections.abc import Callable

from knowledge.files.store import store_for
from knowledge.graph.neo4j import Neo4jDown, neo4j_settings
from knowledge.graph.projection import project_batch, projection_of
from knowledge.index import indexer
from knowledge.models import Project

REWRITE_BATCH = 500


def rebuild(report: Callable[[str], None]) -> None:
    """Re-reads every project's files. Search keeps working meanwhile, and each batch is kept once it is done."""
    for project in Project.objects.all():
        if not indexer.has_files(project):
            report(f"Project {project.slug}: skipped, as there is no .knowledge/ in {project.root}")
            continue
        snapshot = store_for(project.path).snapshot()
        trusted = [record.id for record in indexer.difference(project, snapshot).current.values()]
        indexer.sync_all(project)
        for start in range(0, len(trusted), REWRITE_BATCH):
            indexer.rewrite(project, trusted[start : start + REWRITE_BATCH])
        report(f"Project {project.slug}: {len(snapshot.records)} records")
        for problem in snapshot.problems:
            report(f"  {problem}")
        _rebuild_projection(project, report)


def _rebuild_projection(project: Project, report: Callable[[str], None]) -> None:
    if not (settings := neo4j_settings()):
        return
    graph = projection_of(project, settings)
    try:
        graph.clear()
        while project_batch(project, graph):
            pass
    except Neo4jDown as error:
        report(f"  Neo4j was not rebuilt, and will catch up when it is back: {error}")
