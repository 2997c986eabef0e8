"""An embedding model inside this process."""

import threading
from collections.abc import Sequence

import numpy as np

from forjbot_core.inference.clean import clean_text
from forjbot_core.inference.embedder_types import MAX_CHARACTERS, EmbedderUnavailable, Vectors, unit_rows
from forjbot_core.inference.model_files import locate_model
from forjbot_core.inference.torch_engine import TorchEngine


class LocalEmbedder:
    def __init__(self, setting: str) -> None:
        files = locate_model(setting)
        self.model_id = files.model_id
        try:
            self._engine = TorchEngine(files.folder)
        except Exception as error:
            raise EmbedderUnavailable(f"The embedding model {setting} could not be loaded: {error}") from error
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        with self._lock:
            return unit_rows(self._engine.encode([clean_text(text[:MAX_CHARACTERS]) or " " for text in texts], query))
