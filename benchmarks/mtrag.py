"""Evidence for the later turns of real conversations: `python -m benchmarks.mtrag [FOLDER...]`.

Each folder is a collection of MTRAG, with `corpus.jsonl` and `tasks.jsonl`. A reference passage is in the prompt if
half of it, or 600 letters of it, are. The assistant's earlier replies, which may quote a passage, do not count.
"""

import argparse
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from django.utils.text import slugify

from benchmarks.answering import (
    Messages,
    add_home_options,
    bot_holding,
    first_request,
    mean_characters,
    scripted_model,
    text_of,
)
from benchmarks.harness import print_table, start_installation
from tests.support.data import PUBLIC_DATA

_ENOUGH_LETTERS = 600
_SHORTEST_RUN = 40  # letters in a row that two texts do not share by chance


@dataclass(frozen=True)
class Scored:
    task: dict[str, Any]
    request: Messages
    unseen: list[str]

    @property
    def share(self) -> float:
        return 1 - len(self.unseen) / len(self.task["evidence"])


def is_shown(passage: str, prompt: str) -> bool:
    """Chunking splits a passage and changes its markup, so runs of letters and digits are matched."""
    wanted, shown = (re.sub(r"[\W_]", "", text.casefold()) for text in (passage, prompt))
    run = min(_SHORTEST_RUN, len(wanted))
    starts = [start for start in range(len(wanted) - run + 1) if wanted[start : start + run] in shown]
    covered = {place for start in starts for place in range(start, start + run)}
    return len(covered) >= min(len(wanted) / 2, _ENOUGH_LETTERS)


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def score(folder: Path, reread: bool) -> list[Scored]:
    passages = {row["_id"]: f"{row['title']}\n\n{row['text']}".strip() for row in read_lines(folder / "corpus.jsonl")}
    with tempfile.TemporaryDirectory() as files:
        for number, text in enumerate(passages.values()):
            Path(files, f"{number}.txt").write_text(text, encoding="utf-8")
        bot = bot_holding(Path(files), slugify(f"mtrag-{folder.name}"), "en", reread)
    scored = []
    with scripted_model() as model:
        for task in read_lines(folder / "tasks.jsonl"):
            *history, (_, question) = [(message["role"], message["text"]) for message in task["messages"]]
            if history and task["answerability"] in ("answerable", "partial"):
                request = first_request(model, bot, [question], history)
                prompt = text_of([message for message in request if message["role"] != "assistant"])
                unseen = [name for name in task["evidence"] if not is_shown(passages[name], prompt)]
                scored.append(Scored(task, request, unseen))
    return scored


def figures(name: str, scored: list[Scored]) -> list[object]:
    shares = [each.share for each in scored]
    some = fmean(share > 0 for share in shares)
    return [name, len(scored), some, fmean(shares), mean_characters([each.request for each in scored])]


def show(each: Scored) -> None:
    said = [message["text"] for message in each.task["messages"] if message["role"] == "user"]
    print(f"{each.task['id']} [{each.share:.2f}] {' → '.join(said[-2:])}")
    print(f"    not in the prompt: {' | '.join(each.unseen)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [PUBLIC_DATA / "mtrag" / name for name in ("fiqa", "ibmcloud")]
    parser.add_argument("folders", nargs="*", type=Path, default=usual)
    parser.add_argument("--failures", action="store_true", help="list the tasks whose prompt lacks a reference passage")
    add_home_options(parser)
    options = parser.parse_args()
    for folder in options.folders:
        if not ((folder / "corpus.jsonl").is_file() and (folder / "tasks.jsonl").is_file()):
            parser.error(f"{folder} has to hold corpus.jsonl and tasks.jsonl")
    start_installation(home=options.home)
    groups = {folder.name: score(folder, options.reread) for folder in map(Path.resolve, options.folders)}
    groups["all"] = [each for scored in groups.values() for each in scored]
    for each in groups["all"]:
        if options.failures and each.unseen:
            show(each)
    header = ["Collection", "Tasks", "Some reference passage", "Share of them", "Prompt, characters"]
    print_table(header, [figures(*group) for group in groups.items() if group[1]])


if __name__ == "__main__":
    main()
