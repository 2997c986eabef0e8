"""Which records a task's briefing holds, and how they share its size budget."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from knowledge.files.record import Record
from knowledge.files.snapshot import Snapshot
from knowledge.graph.traverse import SHARED_NAME_STRENGTH, Neighbour
from knowledge.index.contract import Hit
from knowledge.replies import RecordView
from knowledge.text.markdown import digest
from knowledge.text.replacement import replaced_terms, seems_to_replace

STANDING_TYPES = ("convention", "preference")
MAX_RELEVANT = 5
MAX_RELATED = 2
MAX_STANDING = 15
BODY_CHARS = {"relevant": 900, "related": 400, "standing": 300}
MIN_BODY_CHARS = 120
# Standing rules keep this share of the budget even when there is much to say about the task.
STANDING_SHARE = 0.3
FRAME_CHARS = 200  # the headings and the closing line


@dataclass(frozen=True)
class Pick:
    record: Record
    why: str
    note: str | None = None


def relevant_picks(snapshot: Snapshot, hits: list[Hit], limit: int = MAX_RELEVANT) -> list[Pick]:
    """A hit on a replaced record stands for its replacement, which may share no word with the task."""
    picks: dict[str, Pick] = {}
    for hit in hits:
        record = snapshot.current(hit.id) if hit.relevant else None
        if record and len(picks) < limit:
            if newer := _undeclared_replacement(snapshot, record):
                picks.setdefault(newer.id, Pick(newer, "relevant"))
            picks.setdefault(record.id, _marked(snapshot, record, "relevant"))
    return list(picks.values())


def related_picks(
    snapshot: Snapshot,
    neighbours: list[Neighbour],
    taken: list[Pick],
    limit: int = MAX_RELATED,
    min_strength: float = SHARED_NAME_STRENGTH,
) -> list[Pick]:
    seen = {pick.record.id for pick in taken}
    picks: list[Pick] = []
    for neighbour in neighbours:
        record = snapshot.current(neighbour.id)
        if record and record.id not in seen and neighbour.strength >= min_strength and len(picks) < limit:
            seen.add(record.id)
            picks.append(_marked(snapshot, record, "related", f"Linked through {neighbour.via}."))
    return picks


def brief(
    snapshot: Snapshot, for_task: list[Pick], hits: list[Hit], budget: int, view: Callable[[Record], RecordView]
) -> tuple[list[RecordView], int]:
    """The records that fit in `budget` characters of text, and the number of standing ones that did not."""
    standing = _standing(snapshot, hits, {pick.record.id for pick in for_task})
    budget -= FRAME_CHARS
    standing_picks = [_marked(snapshot, record, "standing") for record in standing[:MAX_STANDING]]
    reserved = _size(_fit(standing_picks, int(budget * STANDING_SHARE), view))
    first = _fit(for_task, budget - reserved, view)
    rest = _fit(standing_picks, budget - _size(first), view)
    return first + rest, len(standing) - len(rest)


def _standing(snapshot: Snapshot, hits: list[Hit], taken: set[str]) -> list[Record]:
    """Those nearest to the task come first, then the newest."""
    ranks = {hit.id: rank for rank, hit in enumerate(hits)}
    records = [
        record
        for record in snapshot.records.values()
        if record.type in STANDING_TYPES and record.id not in taken and record.id not in snapshot.superseded_by
    ]
    return sorted(records, key=lambda r: (ranks.get(r.id, len(ranks)), -r.created_at.toordinal(), r.id))


def _fit(picks: list[Pick], budget: int, view: Callable[[Record], RecordView]) -> list[RecordView]:
    views = []
    for position, pick in enumerate(picks):
        shown = view(pick.record).model_copy(update={"why": pick.why, "note": pick.note, "body": ""})
        room = budget - _size([shown]) - 1
        if room < min(MIN_BODY_CHARS, len(pick.record.body)):
            break
        # The best record may take twice an even share of what is left.
        share = max(MIN_BODY_CHARS, 2 * room // (len(picks) - position + 1))
        shown.body = digest(pick.record.body, min(BODY_CHARS[pick.why], share))
        views.append(shown)
        budget -= _size([shown])
    return views


def _size(views: list[RecordView]) -> int:
    return sum(len(view.text()) + 2 for view in views)


def _marked(snapshot: Snapshot, record: Record, why: str, note: str | None = None) -> Pick:
    newer = _undeclared_replacement(snapshot, record)
    return Pick(record, why, f"Probably replaced by {newer.id} ({newer.title})." if newer else note)


def _undeclared_replacement(snapshot: Snapshot, record: Record) -> Record | None:
    """A later record that says in words that it replaces this one, but has no `Supersedes:` line."""
    later = (r for r in _claiming_to_replace(snapshot) if r.created_at >= record.created_at and r.id != record.id)
    return next((newer for newer in later if seems_to_replace(newer, record)), None)


@lru_cache(maxsize=4)
def _claiming_to_replace(snapshot: Snapshot) -> list[Record]:
    current = (r for r in snapshot.records.values() if r.id not in snapshot.superseded_by and not r.supersedes)
    return sorted(filter(replaced_terms, current), key=lambda record: record.created_at, reverse=True)
