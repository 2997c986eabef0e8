"""Scores BEIR folders through the product's own ingest and search. The method is in docs/benchmarks/retrieval.md."""

import argparse
from pathlib import Path

from benchmarks.beir import read_passages, read_questions
from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.harness import SMALL_EMBEDDER, print_table, start_installation


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.retrieval", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders in BEIR's format")
    parser.add_argument("--queries", type=Path, help="take the questions and their labels from this folder instead")
    parser.add_argument("--split", default="test", help="the file of labels in qrels/")
    parser.add_argument("--confidence", action="store_true", help="leave out half the passages and score `confident`")
    parser.add_argument("--shop", action="store_true", help="score `confident` on the built-in shop questions")
    parser.add_argument("--embedder", default=SMALL_EMBEDDER, help="a model's name or folder, or a TEI URL")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep vectors between runs")
    arguments = parser.parse_args()
    if not arguments.folders and not arguments.shop:
        parser.error("name a folder, or pass --shop")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    sets = {
        f"{arguments.queries} on {folder}" if arguments.queries else str(folder): (
            read_passages(folder),
            read_questions(arguments.queries or folder, arguments.split),
        )
        for folder in arguments.folders
    }
    start_installation(arguments.embedder)
    from benchmarks import retrieval_scoring as scoring  # it imports models, so Django must be running

    embedder = CachedEmbedder(arguments.embedder, arguments.cache)
    if arguments.confidence or arguments.shop:
        rows = [[name, *scoring.confidence_on_half(*data, embedder)] for name, data in sets.items()]
        rows += scoring.confidence_on_shop(embedder) if arguments.shop else []
        print_table(["Confident", "answerable", "others", "answerable, words only", "others, words only"], rows)
    else:
        rows = [[name, *scoring.ranking_quality(*data, embedder)] for name, data in sets.items()]
        print_table(["nDCG@10", "words only", "vectors only", "rrf", "score"], rows)


if __name__ == "__main__":
    main()
