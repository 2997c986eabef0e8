"""The memory of a default `serve`, at rest and over many turns. Linux only."""

import argparse
import contextlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from benchmarks.beir import read_texts
from benchmarks.harness import print_table
from benchmarks.installation import Installation, wait_until
from forjbot_core.inference.embedding import DEFAULT_MODEL
from tests.support.fake_llm import FakeLLM

PEOPLE = 200
CALLERS = 8
READINGS = 5
ROLES = ("embedder", "web", "replies", "background")


def megabytes(processes: list[psutil.Process]) -> int:
    """Proportional set size, so that pages which processes share are counted once."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total // 10**6


def reading(site: Installation, label: str) -> list[object]:
    database = [site.postgres(), *site.postgres().children()]
    parts = [megabytes(site.processes(role)) for role in ROLES]
    return [label, *parts, megabytes(database), megabytes(list({*site.processes(), *database}))]


def respond(request: dict[str, Any]) -> object:
    return {"facts": [], "summary": "They asked about many things."} if "response_format" in request else "OK"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path, help="a BEIR folder: its passages and questions are used")
    parser.add_argument("--turns", type=int, default=10_000)
    options = parser.parse_args()
    corpus, questions = read_texts(options.passages, "corpus"), read_texts(options.passages, "queries")
    with tempfile.TemporaryDirectory() as scratch, FakeLLM() as llm:
        llm.responder = respond
        models = {"FORJBOT_EMBEDDER": DEFAULT_MODEL, "FORJBOT_LLM_URL": llm.url, "FORJBOT_LLM_MODEL": "scripted"}
        with Installation(Path(scratch) / "home", **models) as site, site.client(site.create_bot("bench")) as client:
            site.serve()
            client.post("documents", files={"file": ("passages.txt", "\n\n".join(corpus))}).raise_for_status()
            wait_until(lambda: client.get("status").json()["pending"] == 0, "indexing", seconds=1800)
            rows = [reading(site, "at rest")]

            def ask(number: int) -> None:
                message = {"user": str(number % PEOPLE), "text": f"{questions[number % len(questions)]} ({number})"}
                client.post("chat", json=message).raise_for_status()

            step = options.turns // READINGS
            with ThreadPoolExecutor(CALLERS) as callers:
                for start in range(0, step * READINGS, step):
                    list(callers.map(ask, range(start, start + step)))
                    rows.append(reading(site, f"after {start + step:,} turns"))
                    llm.requests.clear()
    print_table(["MB", *ROLES, "PostgreSQL", "all"], rows)


if __name__ == "__main__":
    main()
