"""Reads a retrieval set in BEIR's format, and scores rankings against it."""

import csv
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Passage:
    id: str
    title: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    gains: dict[str, int]  # of the relevant passages, by id


def read_passages(folder: Path) -> list[Passage]:
    return [Passage(str(row["_id"]), row.get("title") or "", row["text"]) for row in _records(folder / "corpus.jsonl")]


def read_questions(folder: Path, split: str = "test") -> list[Question]:
    """The questions that have a relevant passage."""
    gains: dict[str, dict[str, int]] = defaultdict(dict)
    with _existing(folder / "qrels" / f"{split}.tsv").open(encoding="utf-8-sig", newline="") as lines:
        for question, passage, gain in filter(None, csv.reader(lines, delimiter="\t")):
            if gain.strip().isdigit() and int(gain):  # the header is not a number
                gains[question][passage] = int(gain)
    rows = _records(folder / "queries.jsonl")
    return [Question(row["text"], gains[str(row["_id"])]) for row in rows if str(row["_id"]) in gains]


def read_texts(folder: Path, part: str) -> list[str]:
    """Every text of the `corpus` or of the `queries`."""
    return [row["text"] for row in _records(folder / f"{part}.jsonl")]


def ndcg(ranking: Sequence[str], gains: Mapping[str, int], depth: int = 10) -> float:
    def discounted(values: Sequence[int]) -> float:
        return sum(value / math.log2(rank + 1) for rank, value in enumerate(values[:depth], 1))

    return discounted([gains.get(passage, 0) for passage in ranking]) / discounted(sorted(gains.values(), reverse=True))


def _records(path: Path) -> Iterator[Any]:
    with _existing(path).open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise SystemExit(f"{path} is missing: a BEIR folder holds corpus.jsonl, queries.jsonl and qrels/test.tsv")
    return path
