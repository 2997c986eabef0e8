"""The five operations, as every transport offers them. Does not import Django."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from knowledge import briefing
from knowledge.errors import KnowledgeError, Unavailable
from knowledge.files.manifest import CLIENT, FOLDER, OPERATOR, SEMANTIC, Manifest, index_kind, read_manifest
from knowledge.files.record import Draft, Record, clean_text, make_draft, record_type
from knowledge.files.repository import Repository
from knowledge.files.root import default_name
from knowledge.files.snapshot import Snapshot
from knowledge.files.store import store_for
from knowledge.index.contract import Index, Ranking
from knowledge.index.memory import memory_index_for
from knowledge.propose.compare import compare
from knowledge.propose.judge import Report, judge
from knowledge.replies import Briefing, Context, Found, Proposal, RecordView, Relation, Remembered, Suggested
from knowledge.text.names import names_in
from knowledge.text.secrets import secret_kinds

INDEX_VARIABLE = "KNOWLEDGE_MCP_INDEX"
DEFAULT_LIMIT, MAX_LIMIT = 10, 100
MAX_QUERY = 4000  # characters; the rest of a longer one is ignored
CANDIDATES = 30
GRAPH_SEEDS = 3
CONTEXT_RECORDS, CONTEXT_RELATED, CONTEXT_RELATIONS = 6, 4, 40
MAX_FILE_WARNINGS = 10


def configured_index(manifest: Manifest | None) -> str:
    if named := os.environ.get(INDEX_VARIABLE, "").strip():
        return index_kind(named, INDEX_VARIABLE)
    return manifest.index if manifest else SEMANTIC


@dataclass(frozen=True)
class _Reading:
    """One call's view of the project."""

    snapshot: Snapshot
    manifest: Manifest
    index: Index
    warnings: list[str]


def _no_review_queue(draft: Draft, origin: str) -> int:
    raise Unavailable("Not saved: an operator must approve it, and there is no review queue here")


class KnowledgeBase:
    def __init__(
        self,
        root: Path,
        semantic_index: Callable[[], Index],
        submit: Callable[[Draft, str], int] = _no_review_queue,
        approval_without_manifest: str = CLIENT,
    ) -> None:
        """`submit(draft, origin)` files a suggestion for an operator and returns its id, or raises KnowledgeError."""
        self.root = root
        self._default_manifest = Manifest(default_name(root), approval_without_manifest)
        self._semantic_index, self._submit = semantic_index, submit
        self._store = store_for(root)

    def search(self, query: str, type: str | None = None, limit: int | None = None) -> Found:
        query, wanted = _checked(query, "query"), record_type(type) if type else None
        limit = DEFAULT_LIMIT if limit is None else limit
        if limit < 1:
            raise KnowledgeError("The limit must be 1 or more")
        limit = min(limit, MAX_LIMIT)
        reading = self._read()
        snapshot = reading.snapshot
        ranking = reading.index.rank(snapshot, query, wanted, limit)
        # Whoever asks for a record by its id gets it first.
        ranked = [query] if query in snapshot.records else []
        for hit in ranking.hits:
            ranked += [record.id for record in [snapshot.current(hit.id)] if record] + [hit.id]
        records = [snapshot.records[record_id] for record_id in dict.fromkeys(ranked)]
        views = [self._view(snapshot, record) for record in records if wanted in (None, record.type)]
        return Found(records=views[:limit], **self._frame(reading, ranking))

    def context(self, query: str) -> Context:
        query, reading = _checked(query, "query"), self._read()
        snapshot = reading.snapshot
        ranking = reading.index.rank(snapshot, query, None, CANDIDATES)
        named = [briefing.Pick(record, "relevant") for record in [snapshot.current(query)] if record]
        picks = named or briefing.relevant_picks(snapshot, ranking.hits, CONTEXT_RECORDS)
        around = reading.index.follow(snapshot, [pick.record.id for pick in picks], [*names_in(query), query])
        picks += briefing.related_picks(snapshot, around.neighbours, picks, CONTEXT_RELATED, min_strength=0)
        shown = {pick.record.id for pick in picks}
        relations = [
            Relation(source=edge.source.name, relation=edge.relation, target=edge.target.name, record_id=edge.record_id)
            for edge in around.edges
            if edge.record_id in shown
        ]
        views = [self._view(snapshot, p.record).model_copy(update={"why": p.why, "note": p.note}) for p in picks]
        return Context(records=views, relations=relations[:CONTEXT_RELATIONS], **self._frame(reading, ranking))

    def start_task(self, task: str) -> Briefing:
        task, reading = _checked(task, "task"), self._read()
        snapshot = reading.snapshot
        ranking = reading.index.rank(snapshot, task, None, CANDIDATES)
        picks = briefing.relevant_picks(snapshot, ranking.hits)
        around = reading.index.follow(snapshot, [pick.record.id for pick in picks[:GRAPH_SEEDS]], names_in(task))
        picks += briefing.related_picks(snapshot, around.neighbours, picks)
        budget = reading.manifest.briefing_chars - len(str(self.root))
        views, left_out = briefing.brief(snapshot, picks, ranking.hits, budget, lambda r: self._view(snapshot, r))
        return Briefing(records=views, left_out=left_out, **self._frame(reading, ranking))

    def finish_task(self, report: Report, sampled: str | None = None) -> Proposal:
        approval = self._manifest().approval
        judgement = judge(report, sampled)
        reading = self._read()
        suggestions = []
        for draft in judgement.drafts:
            found = compare(draft, similar_records(reading.index, reading.snapshot, draft))
            if len(found.replaces) == 1 and not draft.supersedes:
                draft = replace(draft, body=f"{draft.body}\n\nSupersedes: {found.replaces[0]}")
            filed = self._submit(draft, "finish_task") if approval == OPERATOR and not found.duplicate_of else None
            suggestions.append(
                Suggested(
                    type=draft.type,
                    title=draft.title,
                    body=draft.body,
                    duplicate_of=found.duplicate_of,
                    conflicts_with=list(found.conflicts_with),
                    id=None if filed is None else str(filed),
                )
            )
        return Proposal(
            project=str(self.root),
            suggestions=suggestions,
            approval=approval,
            judged_by=judgement.judged_by,
            warnings=judgement.warnings + reading.warnings + reading.index.warnings(reading.snapshot),
        )

    def remember(self, type: str, title: str, body: str) -> Remembered:
        draft = checked_draft(type, title, body)
        manifest = self._manifest()
        index = self._index(manifest)
        record = self._store.same_as(draft)
        warnings = _file_warnings(self._store.last_snapshot)
        warnings += [
            f"It supersedes {old}, which is no record's id." for old in draft.supersedes if not self._store.get(old)
        ]
        if record:
            snapshot = self._store.snapshot()
            if newer := snapshot.superseded_by.get(record.id):
                warnings.append(f"This is on record, but replaced by {newer}. To go back to it, supersede that one.")
            warnings += index.warnings(snapshot)
        elif manifest.approval == OPERATOR:
            filed = str(self._submit(draft, "remember"))
            warnings += index.warnings(self._store.last_snapshot)
            return Remembered(
                project=str(self.root), id=filed, path=None, status="awaiting_approval", warnings=warnings
            )
        else:
            repository = Repository(self.root)
            if read_manifest(self.root) is None:
                repository.initialise(manifest)
            record = repository.add(draft)
            warnings += index.record_added()
        path = self._path(record)
        return Remembered(project=str(self.root), id=record.id, path=path, status="written", warnings=warnings)

    def _manifest(self) -> Manifest:
        if not self.root.is_dir():
            raise KnowledgeError(f"The project's folder {self.root} does not exist")
        return read_manifest(self.root) or self._default_manifest

    def _index(self, manifest: Manifest) -> Index:
        return self._semantic_index() if configured_index(manifest) == SEMANTIC else memory_index_for(self.root)

    def _read(self) -> _Reading:
        try:
            manifest, warnings = self._manifest(), []
        except KnowledgeError as error:
            manifest, warnings = self._default_manifest, [f"{error}. Nothing can be remembered until it is fixed."]
        snapshot = self._store.snapshot()
        return _Reading(snapshot, manifest, self._index(manifest), warnings + _file_warnings(snapshot))

    def _frame(self, reading: _Reading, ranking: Ranking) -> dict[str, Any]:
        return {
            "project": str(self.root),
            "matched_by": "meaning and words" if ranking.by_meaning else "words",
            "warnings": reading.warnings + reading.index.warnings(reading.snapshot),
        }

    def _path(self, record: Record) -> str:
        return clean_text(str(self.root / FOLDER / record.path))

    def _view(self, snapshot: Snapshot, record: Record) -> RecordView:
        return RecordView(
            id=record.id,
            type=record.type,
            title=record.title,
            body=record.body,
            path=self._path(record),
            created_at=record.created_at.isoformat(),
            superseded_by=snapshot.superseded_by.get(record.id),
        )


def checked_draft(type: str, title: str, body: str) -> Draft:
    """A draft that may be written down: well formed, and with no secret in it."""
    draft = make_draft(type, title, body)
    if kinds := secret_kinds(f"{draft.title}\n{draft.body}"):
        raise KnowledgeError(
            f"Not saved: the text seems to hold a secret ({kinds[0]}), and {FOLDER}/ is shared with everyone who has "
            "the repository. Say where the secret is kept instead."
        )
    return draft


def similar_records(index: Index, snapshot: Snapshot, draft: Draft, limit: int = 10) -> list[Record]:
    """Current records on the draft's subject, those that it supersedes first."""
    ranking = index.rank(snapshot, f"{draft.title}\n{draft.body}"[:MAX_QUERY], None, limit)
    found = dict.fromkeys([*draft.supersedes, *(hit.id for hit in ranking.hits)])
    return [snapshot.records[i] for i in found if i in snapshot.records and i not in snapshot.superseded_by]


def _checked(text: str, name: str) -> str:
    if not (cleaned := clean_text(text).strip()[:MAX_QUERY]):
        raise KnowledgeError(f"The {name} is empty")
    return cleaned


def _file_warnings(snapshot: Snapshot) -> list[str]:
    # A file's name need not be valid Unicode, and a reply has to be.
    warnings = [clean_text(str(problem)) for problem in snapshot.problems[:MAX_FILE_WARNINGS]]
    if more := len(snapshot.problems) - len(warnings):
        warnings.append(f"{more} more files have problems; `forjbot knowledge lint` lists them all.")
    return warnings
