"""Start-up, `remember` and `search`, timed through a real MCP client at 1,000 and 10,000 records.

python -m benchmarks.knowledge_speed DATA/adr
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median

import torch
from mcp import Client
from sentence_transformers import SentenceTransformer

from benchmarks.harness import SMALL_EMBEDDER, milliseconds, print_table
from benchmarks.knowledge_briefing import TASKS
from benchmarks.knowledge_project import call, client_for, generated_draft, make_project, wait_until_indexed
from forjbot_core.inference.embedding import DEFAULT_MODEL
from forjbot_core.inference.local_embedder import LocalEmbedder

EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"
SMALL, LARGE = 1000, 10_000
STARTS, ROUNDS, WRITES_A_ROUND, QUERIES = 7, 5, 10, 40
SETTLE_SECONDS = 0.05  # an engine's threads spin for a moment after a query, which would slow the next contender

Row = list[object]


async def timed(action: Awaitable[object]) -> float:
    started = time.perf_counter()
    await action
    return (time.perf_counter() - started) * 1000


async def time_to_tools(client: Client) -> float:
    started = time.perf_counter()
    async with client:
        await client.list_tools()
        return (time.perf_counter() - started) * 1000


async def start_up(folder: Path) -> list[Row]:
    times: dict[int, list[float]] = {0: [], SMALL: [], LARGE: []}
    for _ in range(STARTS):
        times[0].append(await time_to_tools(client_for(folder, folder / "home", "none", EMPTY_SERVER)))
        for size in (SMALL, LARGE):
            times[size].append(await time_to_tools(client_for(folder / str(size), folder / "home", SMALL_EMBEDDER)))
    return [
        row(f"Tools listed, {size:,} records", times[size], "an empty server", times[0], 1.5) for size in (SMALL, LARGE)
    ]


async def search(client: Client) -> Row:
    queries = [json.loads(line)["task"] for line in TASKS.read_text(encoding="utf-8").splitlines()][:QUERIES]
    own = LocalEmbedder(SMALL_EMBEDDER)
    plain = SentenceTransformer(DEFAULT_MODEL, device="cpu", model_kwargs={"dtype": torch.float32})
    added, reference = [], []
    for query in queries[:3] + queries:
        whole = await timed(call(client, "search", query=query))
        await asyncio.sleep(SETTLE_SECONDS)
        added.append(whole - milliseconds(lambda: own.embed([query], query=True)))  # noqa: B023
        await asyncio.sleep(SETTLE_SECONDS)
        reference.append(milliseconds(lambda: plain.encode(query)))  # noqa: B023
        await asyncio.sleep(SETTLE_SECONDS)
    return row(f"`search` less its embedding, {SMALL:,} records", added[3:], "plain Granite 311m", reference[3:], 0.5)


async def remember(clients: dict[int, Client]) -> Row:
    chance = random.Random()
    times: dict[int, list[float]] = {SMALL: [], LARGE: []}
    for _ in range(ROUNDS):
        for size, client in clients.items():
            for _ in range(WRITES_A_ROUND):
                draft = generated_draft(chance, chance.randrange(10**6, 10**9))
                times[size].append(
                    await timed(call(client, "remember", type=draft.type, title=draft.title, body=draft.body))
                )
    return row(f"`remember`, {LARGE:,} records", times[LARGE], f"{SMALL:,} records", times[SMALL], 1.5)


def row(what: str, times: list[float], against: str, reference: list[float], target: float) -> Row:
    ours, theirs = median(times), median(reference)
    return [what, f"{ours:.1f}", against, f"{theirs:.1f}", f"{ours / theirs:.2f}", f"≤ {target}"]


async def measure(adrs: Path, folder: Path) -> list[Row]:
    for size in (SMALL, LARGE):
        make_project(folder / str(size), adrs, size)
    rows = await start_up(folder)
    async with client_for(folder / str(SMALL), folder / "home", SMALL_EMBEDDER) as small:
        await wait_until_indexed(small)
        rows.append(await search(small))
        async with client_for(folder / str(LARGE), folder / "home", SMALL_EMBEDDER) as large:
            # The larger project is still being indexed while it is written to, which is its worst case.
            while (await call(large, "search", query="ready"))["matched_by"] == "words":
                await asyncio.sleep(3)
            rows.append(await remember({SMALL: small, LARGE: large}))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adrs", type=Path)
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary).chmod(0o711)  # under root, PostgreSQL's account has to pass through
        rows = asyncio.run(measure(parser.parse_args().adrs, Path(temporary).resolve()))
    print_table(["Measured", "Median ms", "Against", "Median ms", "Ratio", "Target"], rows)


if __name__ == "__main__":
    main()
