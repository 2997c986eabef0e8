"""What the files said at one moment."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from knowledge.files.manifest import FOLDER
from knowledge.files.record import Record


@dataclass(frozen=True)
class Problem:
    path: str
    cause: str

    def __str__(self) -> str:
        return f"{FOLDER}/{self.path}: {self.cause}"


class Snapshot:
    """Never changes. The store returns the same object until a file does, so `is` tells whether anything happened."""

    def __init__(self, files: Iterable[Record | Problem] = ()) -> None:
        self.records: dict[str, Record] = {}
        self.problems: list[Problem] = []
        claims: dict[str, list[Record]] = defaultdict(list)
        for file in sorted(files, key=lambda file: file.path):
            if isinstance(file, Problem):
                self.problems.append(file)
            else:
                claims[file.id].append(file)
        for record, *rivals in claims.values():
            if rivals:
                others = ", ".join(f"{FOLDER}/{rival.path}" for rival in rivals)
                self.problems.append(Problem(record.path, f"not served: its id {record.id} is also used by {others}"))
                continue
            self.records[record.id] = record
            if record.extra_fields:
                names = ", ".join(record.extra_fields)
                self.problems.append(Problem(record.path, f"served, but its extra frontmatter is ignored: {names}"))

    @cached_property
    def superseded_by(self) -> dict[str, str]:
        """Each replaced record's id, and the id of the newest record that names it."""
        replacing = sorted((r for r in self.records.values() if r.supersedes), key=lambda r: (r.created_at, r.id))
        return {old: new.id for new in replacing for old in new.supersedes if old != new.id and old in self.records}

    @cached_property
    def ids_by_file_name(self) -> dict[str, str]:
        return {record.path.rpartition("/")[2]: record.id for record in self.records.values()}

    def current(self, record_id: str) -> Record | None:
        """The record that stands today in this one's place: itself, unless it was replaced. None in a cycle."""
        seen = set()
        while record_id in self.superseded_by:
            if record_id in seen:
                return None
            seen.add(record_id)
            record_id = self.superseded_by[record_id]
        return self.records.get(record_id)

    def replaced_only_by(self, record: Record) -> list[Record]:
        """Those that would be in force again without it, and what they replaced in turn; the oldest first."""
        going = [record]
        for newer in going:  # it grows meanwhile
            for old in filter(None, map(self.records.get, newer.supersedes)):
                if old not in going and all(one in going for one in self.records.values() if old.id in one.supersedes):
                    going.append(old)
        return going[:0:-1]
