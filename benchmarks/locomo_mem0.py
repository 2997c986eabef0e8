"""mem0 as a peer: local Qdrant, no chat model, our embedder, telemetry off."""

import logging
import os
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

from benchmarks.locomo_data import Conversation
from forjbot_core.home import private_folder
from forjbot_core.inference.embedding import Embedder


class Mem0:
    def __init__(self, conversations: Sequence[Conversation], embedder: Embedder) -> None:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(private_folder("mem0")))
        logging.getLogger("mem0").setLevel(logging.ERROR)
        try:
            from mem0 import Memory  # it reads those variables on import
        except ImportError as error:
            raise SystemExit(f"mem0 is missing ({error}). Install the bench extra.") from error

        self.embedder = embedder
        # Local Qdrant searches in memory wherever it stores, so this changes only how long filling it takes.
        qdrant = {"path": ":memory:", "embedding_model_dims": len(self.embed("size"))}
        config = {"vector_store": {"provider": "qdrant", "config": qdrant}, "history_db_path": ":memory:"}
        with patch("mem0.memory.main.LlmFactory.create"), patch("mem0.memory.main.EmbedderFactory.create"):
            self.memory: Any = Memory.from_config(config)
        self.memory.embedding_model = self
        for conversation in conversations:
            for message in conversation.messages:
                content = f"{message['speaker']}: {message['text']}" if message["speaker"] else message["text"]
                self.memory.add(
                    [{"role": message["role"], "content": content}],
                    user_id=conversation.user,
                    metadata={"turn": message["id"]},
                    infer=False,
                )

    def embed(self, text: str, memory_action: str = "add") -> list[float]:
        """What mem0 asks of an embedder."""
        return list(self.embedder.embed([text], query=memory_action == "search")[0].tolist())

    def search(self, user: str, query: str, limit: int) -> list[str]:
        found = self.memory.search(query, filters={"user_id": user}, top_k=limit)
        return [item["metadata"]["turn"] for item in found["results"]]
