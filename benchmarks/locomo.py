"""Scores history recall on conversations in LoCoMo's format. The method is in docs/benchmarks/recall.md."""

import argparse
from pathlib import Path

from benchmarks.cached_embedder import CachedEmbedder
from benchmarks.harness import SMALL_EMBEDDER, start_installation
from benchmarks.locomo_data import in_bursts, read_conversations
from forjbot_core.inference.chat import ChatClient, ChatError, endpoint_from_env


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.locomo", description=__doc__)
    parser.add_argument("path", type=Path, help="a JSON file, or a folder of them")
    parser.add_argument("--signals", action="store_true", help="score each signal, and held-out conversations")
    parser.add_argument("--bursts", action="store_true", help="make each sentence a message of its own")
    parser.add_argument("--no-speakers", action="store_true", help="store the messages without their speakers")
    parser.add_argument("--answers", action="store_true", help="score the answers of the model at FORJBOT_LLM_URL")
    parser.add_argument("--questions", type=int, help="with --answers, ask only this many, evenly spread")
    parser.add_argument("--limit", type=int, default=20, help="with --answers, the messages in each prompt")
    parser.add_argument("--speed", action="store_true", help="time recall against mem0, which must be installed")
    parser.add_argument("--long", type=int, metavar="MESSAGES", help="time recall for one person with so many messages")
    parser.add_argument("--embedder", default=SMALL_EMBEDDER, help="a model's name or folder, or a TEI URL")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep vectors between runs")
    return parser


def main() -> None:
    parser = make_parser()
    arguments = parser.parse_args()
    try:
        conversations = read_conversations(arguments.path)
    except ValueError as error:
        parser.error(str(error))
    endpoint = endpoint_from_env()
    if arguments.answers and not endpoint:
        parser.error("--answers needs FORJBOT_LLM_URL and FORJBOT_LLM_MODEL")
    if arguments.bursts:
        conversations = [in_bursts(conversation) for conversation in conversations]
    if arguments.no_speakers:
        for message in (message for conversation in conversations for message in conversation.messages):
            message["speaker"] = ""
    start_installation(arguments.embedder)
    # These import models, so Django must be running.
    from benchmarks import locomo_answers, locomo_quality, locomo_speed, locomo_store

    with locomo_store.stored(conversations, CachedEmbedder(arguments.embedder, arguments.cache)) as store:
        if arguments.speed:
            locomo_speed.report_against_mem0(store)
        elif arguments.long:
            locomo_speed.report_long_history(store, arguments.long)
        elif arguments.signals:
            locomo_quality.report_signals(store)
        elif arguments.answers and endpoint:
            try:
                locomo_answers.report_answers(store, ChatClient(endpoint), arguments.limit, arguments.questions)
            except ChatError as error:
                parser.exit(1, f"The model failed: {error}\n")
        else:
            locomo_quality.report_recall(store)


if __name__ == "__main__":
    main()
