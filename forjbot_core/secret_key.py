"""The installation's secret key. Does not import Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from forjbot_core.home import private_folder


def secret_key_file() -> Path:
    return private_folder("secrets") / "secret_key"


def load_secret_key() -> str:
    if configured := os.environ.get("FORJBOT_SECRET_KEY"):
        return configured
    path = secret_key_file()
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole and fails if the name is taken, so two first starts agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
