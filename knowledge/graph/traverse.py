"""Walks any store of the graph outward from some records, to the records that bear on them."""

from collections import defaultdict
from dataclasses import dataclass, field

from knowledge.files.snapshot import Snapshot
from knowledge.graph.edges import DESCRIBES, MENTIONS, Edge, Graph, Node, reading_order

PER_NODE = 24
MAX_FRONTIER = 40
# A name that more records than this mention says nothing about which of them belong together.
HUB = 6
LINK_STRENGTH, FACT_STRENGTH, SHARED_NAME_STRENGTH = 1.0, 0.8, 0.5


@dataclass(frozen=True)
class Neighbour:
    id: str
    strength: float
    via: str  # the record or the entity that leads to it


@dataclass(frozen=True)
class Neighbourhood:
    edges: list[Edge] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list)  # strongest first; never one of the starting records


def follow(graph: Graph, snapshot: Snapshot, record_ids: list[str], names: list[str]) -> Neighbourhood:
    """Three steps: the records' links and entities, those entities' records and facts, and the facts' far ends."""
    walk = _Walk(graph, snapshot)
    entities = {Node.entity(name).key: 1.0 for name in names}
    for key, edges in walk.edges_at([Node.record(record_id).key for record_id in record_ids]).items():
        for edge in edges:
            walk.edges.add(edge)
            other = edge.other_end(key)
            if other.is_record:
                walk.reach(other.name, LINK_STRENGTH, edge.other_end(other.key).name)
            else:
                entities[other.key] = 1.0
    beyond = walk.visit(entities)
    walk.visit({key: FACT_STRENGTH for key in beyond if key not in entities})
    found = [Neighbour(i, sum(ways.values()), max(ways, key=ways.__getitem__)) for i, ways in walk.reached.items()]
    neighbours = sorted((n for n in found if n.id not in record_ids), key=lambda n: (-n.strength, n.id))
    return Neighbourhood(sorted(walk.edges, key=reading_order), neighbours)


class _Walk:
    def __init__(self, graph: Graph, snapshot: Snapshot) -> None:
        self._graph, self._snapshot = graph, snapshot
        self.edges: set[Edge] = set()
        self.reached: dict[str, dict[str, float]] = defaultdict(dict)

    def edges_at(self, keys: list[str]) -> dict[str, list[Edge]]:
        keys = keys[:MAX_FRONTIER]
        found = self._graph.edges_at(keys, PER_NODE) if keys else {}
        return {key: sorted(filter(self._holds, found.get(key, [])), key=reading_order) for key in keys}

    def reach(self, record_id: str, strength: float, via: str) -> None:
        ways = self.reached[record_id]
        ways[via] = max(strength, ways.get(via, 0.0))

    def visit(self, entities: dict[str, float]) -> list[str]:
        """Reaches the records around these entities, and returns the entities that facts link them to."""
        beyond = []
        for key, edges in self.edges_at(list(entities)).items():
            mentions = sum(edge.relation == MENTIONS for edge in edges)
            is_hub = mentions > HUB or len(edges) == PER_NODE
            for edge in edges:
                other = edge.other_end(key)
                if is_hub and not (other.is_record and edge.relation == DESCRIBES):
                    self._keep_if_stated_nearby(edge)
                    continue
                self.edges.add(edge)
                if not other.is_record:
                    beyond.append(other.key)
                    strength = FACT_STRENGTH
                elif edge.relation == DESCRIBES:
                    strength = LINK_STRENGTH
                else:
                    strength = SHARED_NAME_STRENGTH / max(1, mentions - 1)
                self.reach(edge.record_id, entities[key] * strength, edge.other_end(other.key).name)
        return beyond

    def _keep_if_stated_nearby(self, edge: Edge) -> None:
        if edge.relation != MENTIONS and any(kept.record_id == edge.record_id for kept in self.edges):
            self.edges.add(edge)

    def _holds(self, edge: Edge) -> bool:
        """Its records are on disk, and the one that states it has not been replaced."""
        records = self._snapshot.records
        if edge.target.is_record and edge.target.name not in records:
            return False
        return edge.record_id in records and edge.record_id not in self._snapshot.superseded_by
