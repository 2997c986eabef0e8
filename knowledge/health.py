from django.utils.translation import gettext as _

from knowledge.errors import Unavailable
from knowledge.graph.neo4j import Neo4jGraph, neo4j_settings
from knowledge.index.services import neo4j_breaker


def graph_health() -> tuple[bool, str]:
    """Whether the graph is served from where it is meant to be, and a line that says so."""
    if not (settings := neo4j_settings()):
        return True, _("In PostgreSQL")
    try:
        neo4j_breaker(settings).call(Neo4jGraph(settings).version)
    except Unavailable as error:
        return False, _("%(cause)s. Relations come from PostgreSQL meanwhile.") % {"cause": error}
    return True, _("In Neo4j")
