"""A project's background work, in short steps. The server's workers and `knowledge-mcp` both run them."""

from contextlib import suppress

from knowledge.errors import Unavailable
from knowledge.files.store import store_for
from knowledge.graph.neo4j import neo4j_settings
from knowledge.graph.projection import current_version, project_batch, projection_of
from knowledge.index import indexer
from knowledge.index.services import background_model, neo4j_breaker
from knowledge.models import Project


def project_graph(project: Project) -> bool:
    """True when there is more to do."""
    if settings := neo4j_settings():
        with suppress(Unavailable):
            graph, breaker = projection_of(project, settings), neo4j_breaker(settings)
            # Asked under the timeout first, as a server that has frozen would hold the patient call for ever.
            behind = breaker.call(graph.version) != current_version(project)
            return behind and breaker.call_patiently(lambda: project_batch(project, graph))
    return False


def extract_facts(project: Project) -> bool:
    model = background_model()
    return model is not None and indexer.extract_facts(project, model)


def has_unindexed_files(project: Project) -> bool:
    return indexer.has_files(project) and bool(indexer.difference(project, store_for(project.path).snapshot()))


def is_behind(project: Project) -> bool:
    if has_unindexed_files(project) or (background_model() and indexer.awaiting_facts(project).exists()):
        return True
    if settings := neo4j_settings():
        with suppress(Unavailable):
            return neo4j_breaker(settings).call(projection_of(project, settings).version) != current_version(project)
    return False
