"""How often `start_task` puts the right decision record in its first three.

python -m benchmarks.knowledge_briefing DATA/adr [--sizes 0 1000 10000]
"""

import argparse
import asyncio
import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import SMALL_EMBEDDER, print_table
from benchmarks.knowledge_project import call, client_for, make_project, wait_until_indexed

TASKS = Path(__file__).with_name("knowledge_tasks.jsonl")  # model-labelled


async def measure(adrs: Path, folder: Path, size: int, embedder: str, tasks: list[dict[str, Any]]) -> list[object]:
    # One project grows from size to size, so that its vectors are made once.
    imported = make_project(folder / "project", adrs, size)
    sources = {record_id: source for source, record_id in imported.items()}
    found: dict[str, list[bool]] = {}
    lengths = []
    async with client_for(folder / "project", folder / "home", embedder) as client:
        await wait_until_indexed(client)
        for task in tasks:
            records = (await call(client, "start_task", task=task["task"]))["records"]
            for_task = [sources.get(record["id"], "") for record in records if record["why"] != "standing"]
            if task["records"]:
                right = any(source.startswith(tuple(task["records"])) for source in for_task[:3])
                lengths.append(len(for_task))
            else:
                right = not any(for_task)
            found.setdefault(task["split"], []).append(right)
    shares = [f"{sum(found[split])} of {len(found[split])} ({statistics.mean(found[split]):.0%})" for split in found]
    return [max(size, len(imported)), *shares, f"{statistics.mean(lengths):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adrs", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 1000], help="0 is the ADRs alone")
    parser.add_argument("--embedder", default=SMALL_EMBEDDER)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the project and its vectors between runs")
    options = parser.parse_args()
    tasks = [json.loads(line) for line in TASKS.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary).chmod(0o711)  # under root, PostgreSQL's account has to pass through
        folder = (options.keep or Path(temporary)).resolve()
        rows = [
            asyncio.run(measure(options.adrs, folder, size, options.embedder, tasks)) for size in sorted(options.sizes)
        ]
    splits = [
        f"No ADR given: {s}" if s == "unrelated" else f"In first 3: {s}"
        for s in dict.fromkeys(t["split"] for t in tasks)
    ]
    print_table(["Records", *splits, "Records for a task"], rows)


if __name__ == "__main__":
    main()
