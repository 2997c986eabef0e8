"""The folder that holds one installation's data. Does not import Django."""

import os
import sys
from pathlib import Path

import platformdirs


def running_as_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def home() -> Path:
    if configured := os.environ.get("FORJBOT_HOME"):
        return Path(configured).expanduser().resolve()
    if running_as_root() and sys.platform == "linux":
        # PostgreSQL refuses to run as root, and no other account can enter root's own folder.
        return Path("/var/lib/forjbot")
    return platformdirs.user_data_path("forjbot", appauthor=False)


def private_folder(name: str) -> Path:
    """A folder inside the home that only this account can read, made on first use."""
    root = home()
    # Searchable, not listable: under root, PostgreSQL's account has to pass through it.
    root.mkdir(mode=0o711, parents=True, exist_ok=True)
    folder = root / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
