"""Whether a request brings back the preference that bears on it. The method is in docs/benchmarks/recall.md."""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.harness import SMALL_EMBEDDER, print_table, start_installation
from benchmarks.prefeval_data import histories, history_of_changes, read_preferences


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prefeval", description=__doc__)
    parser.add_argument("path", type=Path, help="PrefEval's folder, or a file of benchmarks/preferences")
    parser.add_argument("--unrelated", type=Path, help="MTRAG's or LoCoMo's folder, for the talk in between")
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--changes", choices=["en", "ru", "pt"], help="ask about statements that were later changed")
    parser.add_argument("--embedder", default=SMALL_EMBEDDER, help="a model's name or folder, or a TEI URL")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep vectors between runs")
    options = parser.parse_args()
    try:
        preferences = read_preferences(options.path, options.unrelated)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if options.changes:
        people = [history_of_changes(options.changes, preferences.unrelated)]
    else:
        people = histories(preferences, options.people)
    start_installation(options.embedder)
    from benchmarks.locomo_store import stored  # it imports models, so Django must be running

    with stored(people, CachedEmbedder(options.embedder, options.cache)) as store:
        store.embed_messages()
        recalled = [
            question.share_found([found["id"] for found in store.recall(user, question.text, 10)["messages"]])
            for user, question in store.questions
        ]
        row = [len(recalled), fmean(recalled), fmean(store.shares_in_prompts())]
    print_table(["Questions", "In 10 recalled messages", "In a turn's prompt"], [row])


if __name__ == "__main__":
    main()
