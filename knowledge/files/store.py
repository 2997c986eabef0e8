"""Reads `.knowledge/`, and never writes to it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from knowledge.files.manifest import CACHE, FOLDER
from knowledge.files.record import Draft, FormatError, Record, parse
from knowledge.files.snapshot import Problem, Snapshot

MAX_FILE_BYTES = 1_000_000
# File times advance in ticks, so a second edit within one tick can leave them unchanged.
FINE_TICK_NS, COARSE_TICK_NS = 20_000_000, 2_000_000_000

Signature = tuple[int, int, int, int]


class Store:
    """Keeps parsed files in memory, and re-reads those whose size, times or inode differ."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / FOLDER
        self._lock = threading.RLock()
        self._files: dict[str, Record | Problem] = {}
        self._signatures: dict[str, Signature | None] = {}
        self._folder_times: dict[str, int | None] = {}
        self._paths_by_fingerprint: dict[str, str] = {}
        self._paths_by_id: dict[str, str] = {}
        self._snapshot = Snapshot()
        self._snapshot_is_stale = False

    @property
    def last_snapshot(self) -> Snapshot:
        """The latest scan's result, without a look at the disk."""
        return self._snapshot

    def snapshot(self) -> Snapshot:
        """What is on disk now. Costs one `stat` a file, and a read of those that changed."""
        with self._lock:
            found: dict[str, Signature | None] = {}
            self._folder_times = {}
            started = time.time_ns()
            self._scan("", found)
            if found != self._signatures:
                self._reread(found, started)
            if self._snapshot_is_stale:
                self._snapshot, self._snapshot_is_stale = Snapshot(self._files.values()), False
            return self._snapshot

    def same_as(self, draft: Draft) -> Record | None:
        """The record that already says this. Constant time, unless someone else added or removed a file."""
        with self._lock:
            record = self._checked(self._paths_by_fingerprint, draft.fingerprint)
            return record if record and record.fingerprint == draft.fingerprint else None

    def get(self, record_id: str) -> Record | None:
        with self._lock:
            record = self._checked(self._paths_by_id, record_id)
            return record if record and record.id == record_id else None

    def read(self, path: str) -> Record | Problem:
        try:
            if (self.folder / path).is_symlink():
                raise FormatError("symbolic links are not followed")
            with (self.folder / path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise FormatError(f"it is larger than {MAX_FILE_BYTES:,} bytes")
            return parse(data, path)
        except FormatError as error:
            return Problem(path, f"not served: {error}")
        except OSError as error:
            return Problem(path, f"not served: it cannot be read ({error.strerror})")

    @contextmanager
    def expecting(self, record: Record) -> Iterator[None]:
        """Wraps the repository's write of `record`, so that the next look-up needs no scan to learn of it."""
        folder = record.path.rpartition("/")[0] + "/"
        with self._lock:
            was_current = self._folder_times.get(folder) == self._folder_time(folder)
            yield
            self._keep(record)
            self._signatures[record.path] = None
            if was_current:
                self._folder_times[folder] = self._folder_time(folder)

    def _checked(self, paths: dict[str, str], key: str) -> Record | None:
        times = self._folder_times
        if not times or any(self._folder_time(folder) != seen for folder, seen in times.items()):
            self.snapshot()
        if key in paths and self.read(paths[key]) != self._files.get(paths[key]):
            self.snapshot()
        found = self._files.get(paths.get(key, ""))
        return found if isinstance(found, Record) else None

    def _folder_time(self, folder: str) -> int | None:
        try:
            return (self.folder / folder).stat().st_mtime_ns
        except OSError:
            return None

    def _scan(self, folder: str, found: dict[str, Signature | None]) -> None:
        self._folder_times[folder] = self._folder_time(folder)
        try:
            with os.scandir(self.folder / folder) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            found[folder] = None  # reading it fails in the same way, which reports the cause
            return
        for entry in entries:
            name = entry.name
            if name[0] == "." or (name == CACHE and not folder):
                continue
            if entry.is_dir(follow_symlinks=False):
                self._scan(f"{folder}{name}/", found)
            elif _is_record_file(entry):
                try:
                    stat = entry.stat(follow_symlinks=False)
                except OSError:
                    continue  # removed since the listing
                found[folder + name] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)

    def _reread(self, found: dict[str, Signature | None], started: int) -> None:
        before = self._files.copy()
        for path in self._files.keys() - found.keys():
            del self._files[path]
        for path, signature in found.items():
            if signature is None or signature != self._signatures.get(path):
                file = self.read(path)
                if file != self._files.get(path):
                    self._files[path] = file
                if signature and _too_fresh_to_trust(signature, started):
                    found[path] = None
        self._signatures = found
        if self._files != before:
            self._snapshot_is_stale = True
            self._paths_by_fingerprint.clear()
            self._paths_by_id.clear()
            for file in self._files.values():
                if isinstance(file, Record):
                    self._keep(file)

    def _keep(self, record: Record) -> None:
        self._files[record.path] = record
        self._paths_by_fingerprint[record.fingerprint] = record.path
        self._paths_by_id[record.id] = record.path
        self._snapshot_is_stale = True


@lru_cache(maxsize=64)
def store_for(root: Path) -> Store:
    """This process's one store of a project, so that its files are parsed once."""
    return Store(root)


def _is_record_file(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink():
        return True
    name = entry.name.lower()
    return name.endswith(".md") and name != "readme.md" and entry.is_file()


def _too_fresh_to_trust(signature: Signature, now: int) -> bool:
    changed = max(signature[:2])
    tick = FINE_TICK_NS if changed % 1_000_000_000 else COARSE_TICK_NS
    return abs(now - changed) < tick
