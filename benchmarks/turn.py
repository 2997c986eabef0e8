"""An API turn with all four layers, less the model call and the query's embedding, against embedding alone."""

import argparse
import json
import logging
import os
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.harness import milliseconds, percentile, print_table, start_installation
from forjbot_core.inference.chat import ChatClient
from forjbot_core.inference.embedding import DEFAULT_MODEL
from forjbot_core.inference.local_embedder import LocalEmbedder
from tests.support.fake_llm import FakeLLM

WARM_UP = 5


class Excluded:
    """Adds up the time spent inside some methods."""

    def __init__(self, *methods: tuple[type, str]) -> None:
        self.milliseconds = 0.0
        for owner, name in methods:
            setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any, **kwargs: Any) -> Any:
            started = time.perf_counter()
            try:
                return method(*args, **kwargs)
            finally:
                self.milliseconds += (time.perf_counter() - started) * 1000

        return timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path, help="a BEIR folder: its passages are the documents")
    parser.add_argument("locomo", type=Path, help="LoCoMo conversations: the first is the history")
    parser.add_argument("--turns", type=int, default=100)
    options = parser.parse_args()
    start_installation(DEFAULT_MODEL)
    logging.disable(logging.INFO)
    key, questions = import_module("benchmarks.turn_setup").furnish(options.passages, options.locomo)
    plain = import_module("sentence_transformers").SentenceTransformer(
        DEFAULT_MODEL, device="cpu", model_kwargs={"dtype": "float32"}
    )
    client = Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})
    excluded = Excluded((ChatClient, "complete"), (LocalEmbedder, "embed"))

    def ask(text: str) -> float:
        excluded.milliseconds = 0
        body = json.dumps({"user": "reader", "text": text})
        total = milliseconds(lambda: _checked(client.post("/api/v1/bots/bench/chat", body, "application/json")))
        return total - excluded.milliseconds

    with FakeLLM() as llm:
        os.environ.update(FORJBOT_LLM_URL=llm.url, FORJBOT_LLM_MODEL="scripted")
        ours, theirs, statements = [], [], []
        for text in questions[: options.turns + WARM_UP]:
            ours.append(ask(text))
            theirs.append(milliseconds(lambda text=text: plain.encode(text)))  # type: ignore[misc]
            time.sleep(0.05)  # torch's threads keep spinning for a moment
        for text in questions[-20:]:
            with CaptureQueriesContext(connection) as captured:
                ask(text)
            statements.append(len(captured))
    rows = {"the turn": ours[WARM_UP:], "sentence-transformers, Granite 311m": theirs[WARM_UP:]}
    print_table(
        ["", "p50, ms", "p95, ms"],
        [(name, f"{percentile(times, 50):.1f}", f"{percentile(times, 95):.1f}") for name, times in rows.items()],
    )
    print(f"\nSQL statements a turn: {min(statements)} to {max(statements)}")


def _checked(response: Any) -> None:
    if response.status_code != 200 or response.json()["reply"] != "OK":
        raise RuntimeError(response.content.decode())


if __name__ == "__main__":
    main()
