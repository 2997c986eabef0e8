"""The graph's projection in Neo4j. The only module that imports the driver."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from knowledge.graph.edges import MENTIONS, Edge, edge_from

TIMEOUT_SECONDS = 3.0

_INDEXES = (
    "CREATE INDEX forjbot_node_uid IF NOT EXISTS FOR (n:ForjBotNode) ON (n.uid)",
    "CREATE INDEX forjbot_node_scope IF NOT EXISTS FOR (n:ForjBotNode) ON (n.scope)",
)
_EDGES_AT = """
UNWIND $uids AS uid
MATCH (n:ForjBotNode {uid: uid})-[r:FACT]-()
WITH n.key AS key, r ORDER BY CASE WHEN r.relation = $mentions THEN 1 ELSE 0 END, r.record
WITH key, collect([r.record, r.source_key, r.source, r.relation, r.target_key, r.target]) AS edges
RETURN key, edges[0..$per_node] AS edges
"""
_ADD_NODES = """
UNWIND $nodes AS node
MERGE (n:ForjBotNode {uid: node.uid}) SET n.scope = $scope, n.key = node.key, n.name = node.name
"""
_ADD_EDGES = """
UNWIND $edges AS e
MATCH (a:ForjBotNode {uid: e.source_uid}) MATCH (b:ForjBotNode {uid: e.target_uid})
CREATE (a)-[:FACT {record: e.record, stamp: e.stamp, relation: e.relation,
    source_key: a.key, source: e.source, target_key: b.key, target: e.target}]->(b)
"""
_IN_SCOPE = "MATCH (:ForjBotNode {scope: $scope})-[r:FACT]->()"


class Neo4jDown(Exception):
    """Names the cause, without the password."""


@dataclass(frozen=True)
class Neo4jSettings:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str | None = None


def neo4j_settings() -> Neo4jSettings | None:
    uri, user, database = (os.environ.get(f"KNOWLEDGE_MCP_NEO4J_{n}", "").strip() for n in ("URI", "USER", "DATABASE"))
    password = os.environ.get("KNOWLEDGE_MCP_NEO4J_PASSWORD", "")
    if not (uri or password):
        return None
    return Neo4jSettings(uri or "bolt://localhost:7687", user or "neo4j", password, database or None)


class Neo4jGraph:
    """One project's part of the database. Every value travels as a parameter, and every failure is Neo4jDown."""

    def __init__(self, settings: Neo4jSettings, scope: str = "") -> None:
        self._settings, self._scope = settings, scope

    def edges_at(self, keys: Sequence[str], per_node: int) -> dict[str, list[Edge]]:
        found: dict[str, list[Edge]] = defaultdict(list)
        uids = [self._uid(key) for key in keys]
        for key, edges in self._run(_EDGES_AT, uids=uids, mentions=MENTIONS, per_node=per_node):
            found[key] += [edge_from(*columns) for columns in edges]
        return dict(found)

    def version(self) -> int | None:
        """The project's version at the end of the last full projection."""
        rows = self._run("MATCH (p:ForjBotProject {scope: $scope}) RETURN p.version")
        return rows[0][0] if rows else None

    def stamps(self) -> dict[str, str]:
        return dict(map(tuple, self._run(f"{_IN_SCOPE} RETURN DISTINCT r.record, r.stamp")))

    def replace(self, outdated: Sequence[str], edges: Sequence[Edge], stamps: Mapping[str, str]) -> None:
        """In one transaction, drops the edges of the `outdated` records and adds `edges`."""
        nodes = {node.key: node.name for edge in edges for node in (edge.source, edge.target)}
        rows = [
            {
                "record": edge.record_id,
                "stamp": stamps[edge.record_id],
                "relation": edge.relation,
                "source_uid": self._uid(edge.source.key),
                "source": edge.source.name,
                "target_uid": self._uid(edge.target.key),
                "target": edge.target.name,
            }
            for edge in edges
        ]
        statements = [f"{_IN_SCOPE} WHERE r.record IN $outdated DELETE r"] if outdated else []
        self._run(
            *statements,
            _ADD_NODES,
            _ADD_EDGES,
            outdated=list(outdated),
            nodes=[{"uid": self._uid(key), "key": key, "name": name} for key, name in nodes.items()],
            edges=rows,
        )

    def finish(self, version: int) -> None:
        self._run(
            "MATCH (n:ForjBotNode {scope: $scope}) WHERE NOT (n)--() DELETE n",
            "MERGE (p:ForjBotProject {scope: $scope}) SET p.version = $version",
            version=version,
        )

    def clear(self) -> None:
        self._run(
            "MATCH (p:ForjBotProject {scope: $scope}) DELETE p", "MATCH (n:ForjBotNode {scope: $scope}) DETACH DELETE n"
        )

    def ensure_indexes(self) -> None:
        for statement in _INDEXES:
            with suppress(Neo4jDown):  # an account without schema rights is slower, and still right
                self._run(statement)

    def _uid(self, key: str) -> str:
        return f"{self._scope}/{key}"

    def _run(self, *statements: str, **values: Any) -> list[Any]:
        """Returns the last statement's rows. The driver's own retries are bypassed: they take half a minute."""
        try:
            session = _driver(self._settings).session(database=self._settings.database)
            with session, session.begin_transaction() as transaction:
                for statement in statements:
                    rows = transaction.run(statement, {"scope": self._scope, **values}).values()
        except Exception as error:  # the driver raises ValueError and OSError as well as its own
            cause = str(error).replace(self._settings.password or "\0", "***")
            raise Neo4jDown(cause or type(error).__name__) from None
        return rows


@lru_cache(maxsize=4)
def _driver(settings: Neo4jSettings) -> Any:
    from neo4j import GraphDatabase

    if "@" in settings.uri:
        raise ValueError("KNOWLEDGE_MCP_NEO4J_URI must hold no user or password; set _USER and _PASSWORD")
    return GraphDatabase.driver(
        settings.uri,
        auth=(settings.user, settings.password) if settings.password else None,
        connection_timeout=TIMEOUT_SECONDS,
        connection_acquisition_timeout=2 * TIMEOUT_SECONDS,
        liveness_check_timeout=30,
        telemetry_disabled=True,
    )


def prepare_driver(settings: Neo4jSettings) -> None:
    """Pays for the driver's import outside any timeout. A bad setting is reported by the first query."""
    with suppress(Exception):
        _driver(settings)
