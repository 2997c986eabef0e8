"""The graph read straight from the files, for the `memory` index and for records that are not indexed yet."""

import heapq
import threading
from collections import defaultdict
from collections.abc import Collection, Sequence

from knowledge.files.record import Record
from knowledge.files.snapshot import Snapshot
from knowledge.graph.edges import Edge, Graph, reading_order
from knowledge.graph.rules import rule_edges


class EdgeTable:
    def __init__(self, edges: Sequence[Edge] = ()) -> None:
        self._at: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges:
            self._at[edge.source.key].append(edge)
            self._at[edge.target.key].append(edge)

    def edges_at(self, keys: Sequence[str], per_node: int) -> dict[str, list[Edge]]:
        return {key: heapq.nsmallest(per_node, self._at[key], key=reading_order) for key in keys if key in self._at}


class FileGraph:
    """Remembers each record's edges until the record changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._edges: dict[str, tuple[Record, list[Edge]]] = {}
        self._whole = Snapshot(), EdgeTable()

    def over(self, snapshot: Snapshot, only: Collection[str] | None = None) -> EdgeTable:
        with self._lock:
            if only is not None:
                return self._table(snapshot, only)
            if self._whole[0] is not snapshot:
                self._edges = {i: entry for i, entry in self._edges.items() if i in snapshot.records}
                self._whole = snapshot, self._table(snapshot, snapshot.records)
            return self._whole[1]

    def _table(self, snapshot: Snapshot, record_ids: Collection[str]) -> EdgeTable:
        for record_id in record_ids:
            record = snapshot.records[record_id]
            if record_id not in self._edges or self._edges[record_id][0] is not record:
                self._edges[record_id] = record, rule_edges(record, snapshot)
        return EdgeTable([edge for record_id in record_ids for edge in self._edges[record_id][1]])


class Overlay:
    """A stored graph, with the edges of records that changed since taken from their files."""

    def __init__(self, stored: Graph, fresh: Graph, changed: Collection[str]) -> None:
        self._stored, self._fresh, self._changed = stored, fresh, changed

    def edges_at(self, keys: Sequence[str], per_node: int) -> dict[str, list[Edge]]:
        found = self._fresh.edges_at(keys, per_node)
        for key, edges in self._stored.edges_at(keys, per_node).items():
            kept = [edge for edge in edges if edge.record_id not in self._changed]
            found[key] = sorted(found.get(key, []) + kept, key=reading_order)[:per_node]
        return found
