"""The product's embedder behind a cache on disk, so that a corpus is embedded once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forjbot_core.inference.embedding import get_embedder


class CachedEmbedder:
    """Loads the model only for a text that is not in the cache. With no folder, the cache lasts for this run."""

    def __init__(self, name: str, folder: Path | None) -> None:
        self.model_id = name
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self.store = sqlite3.connect(folder / "retrieval-vectors.sqlite" if folder else ":memory:", timeout=60)
        self.store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        keys = {text: hashlib.sha256(f"{self.model_id} {query} {text}".encode()).hexdigest() for text in texts}
        if new := [text for text, key in keys.items() if self._read(key) is None]:
            vectors = get_embedder().embed(new, query=query)
            rows = [(keys[text], vector.tobytes()) for text, vector in zip(new, vectors, strict=True)]
            with self.store:
                self.store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        return np.array([self._read(keys[text]) for text in texts])

    def _read(self, key: str) -> NDArray[np.float32] | None:
        row = self.store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
        return np.frombuffer(row[0], np.float32) if row else None
