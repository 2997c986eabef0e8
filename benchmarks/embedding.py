"""ForjBot's embedder, reached over HTTP as `serve` reaches it, against plain float32 sentence-transformers."""

import argparse
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.beir import Passage, Question, ndcg, read_passages, read_questions
from benchmarks.harness import print_table
from forjbot_core.inference.embedder_types import MAX_TOKENS, Vectors
from forjbot_core.inference.embedding import DEFAULT_MODEL
from forjbot_core.inference.local_embedder import LocalEmbedder
from forjbot_core.inference.model_files import locate_model
from forjbot_core.inference.tei import TeiEmbedder
from forjbot_core.inference.tei_server import TeiServer

BLOCK = 32  # sentence-transformers' default batch


@dataclass
class Run:
    """One side's vectors for one kind of text, and the seconds that each call took."""

    encode: Callable[[list[str]], Vectors]
    parts: list[Vectors] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def vectors(self) -> Vectors:
        return np.concatenate(self.parts)


def read_sample(folder: Path, passage_count: int, question_count: int) -> tuple[list[Passage], list[Question]]:
    """The first passages that have questions, shortest first, and questions spread evenly over them."""
    questions = read_questions(folder)
    judged = {key for question in questions for key in question.gains}
    passages = [passage for passage in read_passages(folder) if passage.id in judged][:passage_count]
    kept = {passage.id for passage in passages}
    questions = [question for question in questions if kept >= question.gains.keys()]
    step = max(1, len(questions) // question_count)
    return sorted(passages, key=lambda passage: len(text_of(passage))), questions[::step][:question_count]


def text_of(passage: Passage) -> str:
    return f"{passage.title} {passage.text}".strip()


def interleave(runs: list[Run], texts: list[str], block: int, clock: Callable[[], float]) -> None:
    for run in runs:
        run.encode(texts[:2])
    for turn, start in enumerate(range(0, len(texts), block)):
        for run in runs[:: 1 if turn % 2 else -1]:
            started = clock()
            run.parts.append(run.encode(texts[start : start + block]))
            run.seconds.append(clock() - started)


def mean_ndcg(cosines: Vectors, passages: list[Passage], questions: list[Question]) -> float:
    return statistics.fmean(
        ndcg([passages[index].id for index in np.argsort(-row)], question.gains)
        for row, question in zip(cosines, questions, strict=True)
    )


def start_ours(model: str) -> TeiEmbedder:
    server = TeiServer("127.0.0.1", 0, "")
    server.state = local = LocalEmbedder(model)
    print(f"{model}: {local.engine_name}\n")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return TeiEmbedder(server.url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a retrieval set in BEIR format")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--passages", type=int, default=96)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; pin the run to one core too")
    options = parser.parse_args()
    passages, questions = read_sample(options.data, options.passages, options.queries)

    ours = start_ours(options.model)
    plain = SentenceTransformer(str(locate_model(options.model).folder), model_kwargs={"dtype": "float32"})
    plain.max_seq_length = min(plain.max_seq_length, MAX_TOKENS)
    asked = [
        Run(lambda texts: plain.encode_query(texts, normalize_embeddings=True)),
        Run(lambda texts: ours.embed(texts, query=True)),
    ]
    stored = [Run(lambda texts: plain.encode_document(texts, normalize_embeddings=True)), Run(ours.embed)]
    clock = time.process_time if options.cpu_time else time.perf_counter
    interleave(asked, [question.text for question in questions], 1, clock)
    interleave(stored, [text_of(passage) for passage in passages], BLOCK, clock)

    latency = [statistics.median(run.seconds) * 1000 for run in asked]
    rate = [len(passages) / sum(run.seconds) for run in stored]
    quality = [mean_ndcg(asked[side].vectors @ stored[side].vectors.T, passages, questions) for side in (0, 1)]
    cosines = np.concatenate([(runs[0].vectors * runs[1].vectors).sum(axis=1) for runs in (asked, stored)])
    print_table(
        [f"{len(passages)} passages, {len(questions)} queries", "sentence-transformers", "ForjBot", "difference"],
        [
            ["one query, median ms", *(f"{x:.1f}" for x in latency), f"{latency[0] / latency[1]:.2f}× as fast"],
            ["passages a second", *(f"{x:.2f}" for x in rate), f"{rate[1] / rate[0]:.2f}× as fast"],
            ["nDCG@10", *(f"{x:.4f}" for x in quality), f"{quality[1] - quality[0]:+.4f}"],
            ["cosine with float32", "", f"mean {cosines.mean():.5f}", f"lowest {cosines.min():.5f}"],
        ],
    )


if __name__ == "__main__":
    main()
