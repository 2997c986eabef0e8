"""How a model process tells the other processes of its home where it listens."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

import psutil

from forjbot_core.home import home, private_folder

FOLDER = "inference"


@dataclass(frozen=True)
class Announcement:
    url: str
    model: str
    key: str = field(repr=False)


@contextmanager
def announced(name: str, announcement: Announcement) -> Iterator[None]:
    path = private_folder(FOLDER) / f"{name}.json"
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps({"pid": os.getpid(), "command": psutil.Process().cmdline(), **asdict(announcement)}))
    draft.replace(path)
    try:
        yield
    finally:
        if find_announcement(name) == announcement:
            path.unlink(missing_ok=True)


def find_announcement(name: str) -> Announcement | None:
    try:
        record = json.loads((home() / FOLDER / f"{name}.json").read_text())
        # A killed process leaves its file behind, and its id may since have gone to another program.
        if psutil.Process(record["pid"]).cmdline() != record["command"]:
            return None
        return Announcement(record["url"], record["model"], record["key"])
    except (OSError, ValueError, KeyError, TypeError, psutil.Error):
        return None


def note_loading(name: str, progress: str | None) -> None:
    """Kept in a file, because a process cannot answer while a library that is loading holds the interpreter."""
    path = home() / FOLDER / f"{name}.loading"
    with suppress(OSError):
        if progress is None:
            path.unlink()
        else:
            path.write_text(progress, encoding="utf-8")


def loading_progress(name: str) -> str:
    try:
        return (home() / FOLDER / f"{name}.loading").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
