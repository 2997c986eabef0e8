"""Runs any sentence-transformers model, on a GPU where there is one."""

from collections.abc import Sequence
from pathlib import Path

from forjbot_core.inference.embedder_types import MAX_TOKENS, Vectors


class TorchEngine:
    def __init__(self, folder: Path, device: str | None = None) -> None:
        from sentence_transformers import SentenceTransformer

        # Granite's weights are stored as bfloat16, which most CPUs run several times slower.
        self.model = SentenceTransformer(
            str(folder), device=device, local_files_only=True, model_kwargs={"dtype": "float32"}
        )
        self.model.max_seq_length = min(self.model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        self.name = f"torch float32 on {self.model.device.type}"
        self.on_gpu = self.model.device.type != "cpu"

    def encode(self, texts: Sequence[str], query: bool) -> Vectors:
        encode = self.model.encode_query if query else self.model.encode_document
        return encode(list(texts), batch_size=32 if self.on_gpu else 8, show_progress_bar=False)
