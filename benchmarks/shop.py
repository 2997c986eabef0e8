"""Answers to a business's customers: `python -m benchmarks.shop [FOLDER]`.

The folder has `kb/`, `cases.jsonl` and, unless the bot is Russian, a `language` file. Evidence means that every `must`
phrase is in the first request to the model. With no model, a reply is right if it or its sources hold them all, and
wrong if it cites something and holds none. `must_not` is counted apart from that.
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils.text import slugify

from benchmarks.answering import (
    Messages,
    add_home_options,
    bot_holding,
    first_request,
    mean_characters,
    no_model,
    scripted_model,
    text_of,
)
from benchmarks.harness import print_table, start_installation
from forjbot_core.errors import InputError
from forjbot_core.inference.chat import endpoint_from_env
from tests.support.data import PUBLIC_DATA

if TYPE_CHECKING:
    from forjbot_chat.checks.cases import Case
    from forjbot_chat.checks.judging import Result
    from forjbot_core.models import BotConfig

VERDICTS = ("right", "wrong", "partial", "refused")


@dataclass(frozen=True)
class Scored:
    result: "Result"  # with no model
    verdict: str  # by `must` alone
    request: Messages
    unseen: list[str]  # the `must` phrases that the request lacks

    @property
    def is_only_offered(self) -> bool:
        return self.verdict == "refused" and not self.result.missing


def score(bot: "BotConfig", cases: "list[Case]") -> list[Scored]:
    from forjbot_chat.checks.judging import holds, judge, try_case

    with scripted_model() as model:
        requests = [first_request(model, bot, case.turns, case.history) if case.answerable else [] for case in cases]
    with no_model():
        results = [try_case(bot, case) for case in cases]
    return [
        Scored(
            result,
            judge(replace(case, must_not=()), result.outcome).verdict,
            request,
            [phrase for phrase in case.must if not holds(text_of(request), phrase)],
        )
        for case, request, result in zip(cases, requests, results, strict=True)
    ]


def by_kind(scored: list[Scored], answerable: bool) -> dict[str, list[Scored]]:
    kinds: dict[str, list[Scored]] = {}
    for each in scored:
        if each.result.case.answerable == answerable:
            kinds.setdefault(each.result.case.kind or "other", []).append(each)
    return kinds


def figures(name: str, scored: list[Scored]) -> list[object]:
    count, verdicts = len(scored), Counter(each.verdict for each in scored)
    return [
        name,
        count,
        sum(not each.unseen for each in scored) / count,
        mean_characters([each.request for each in scored]),
        *(verdicts[verdict] / count for verdict in VERDICTS),
        sum(each.is_only_offered for each in scored) / count,
        sum(bool(each.result.forbidden) for each in scored) / count,
    ]


def report(scored: list[Scored]) -> None:
    if kinds := by_kind(scored, answerable=True):
        kinds["all"] = [each for group in kinds.values() for each in group]
    header = ["Answerable", "Cases", "Evidence", "Prompt, characters", "No model: right", "Wrong", "Partial", "Refused"]
    print_table(
        [*header, "Of those, offered as nearest", "Holds a must_not"], [figures(*kind) for kind in kinds.items()]
    )
    print()
    print_table(
        ["Not answerable", "Cases", "No model: cited nothing"],
        [
            [kind, len(group), sum(each.verdict == "right" for each in group)]
            for kind, group in by_kind(scored, answerable=False).items()
        ],
    )
    for reason in dict.fromkeys(reason for each in scored for reason in each.result.outcome.degraded):
        print(f"Degraded: {reason}", file=sys.stderr)


def show(result: "Result", verdict: str, unseen: list[str] | None = None) -> None:
    details = {
        "not in the prompt": unseen,
        "missing": result.missing,
        "forbidden": result.forbidden,
        "calls": [call["name"] for call in (result.outcome.trace or {}).get("tool_calls", [])],
        "degraded": [] if unseen is not None else result.outcome.degraded,
        "cites": dict.fromkeys(source["document"] for source in result.outcome.sources),
        "reply": result.outcome.reply.splitlines(),
    }
    print(f"{result.case.id} [{verdict}] {' → '.join(result.case.turns)}")
    print(*(f"    {label}: {' | '.join(texts)}\n" for label, texts in details.items() if texts), sep="", flush=True)


def ask_real_model(bot: "BotConfig", cases: "list[Case]", count: int) -> None:
    """Judged as `forjbot check` judges, `must_not` included."""
    from forjbot_chat.checks.judging import try_case

    count = min(count, len(cases))
    verdicts = Counter(dict.fromkeys([*VERDICTS, "not judged"], 0))
    for number in range(count):
        result = try_case(bot, cases[number * len(cases) // count])
        show(result, f"not judged: {result.model_error}" if result.model_error else result.verdict)
        verdicts["not judged" if result.model_error else result.verdict] += 1
    print_table(["Cases", *map(str.capitalize, verdicts)], [[count, *verdicts.values()]])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=PUBLIC_DATA / "shop")
    parser.add_argument("--failures", action="store_true", help="list the cases that fail, with their replies")
    parser.add_argument(
        "--model", nargs="?", type=int, const=30, metavar="N", help="ask FORJBOT_LLM_URL N evenly spread cases (30)"
    )
    add_home_options(parser)
    options = parser.parse_args()
    if not ((options.folder / "kb").is_dir() and (options.folder / "cases.jsonl").is_file()):
        parser.error(f"{options.folder} has to hold kb/ and cases.jsonl")
    if options.model is not None and (options.model < 1 or endpoint_from_env() is None):
        parser.error("--model needs at least one case, FORJBOT_LLM_URL and FORJBOT_LLM_MODEL")
    return options


def main() -> None:
    options = parse_options()
    start_installation(home=options.home)
    from forjbot_chat.checks.cases import read_cases

    folder = options.folder.resolve()
    try:
        cases = read_cases((folder / "cases.jsonl").read_bytes(), "cases.jsonl")
    except InputError as error:
        sys.exit(str(error))
    language = (folder / "language").read_text().strip() if (folder / "language").exists() else "ru"
    bot = bot_holding(folder / "kb", slugify(folder.name) or "shop", language, options.reread)
    if options.model:
        ask_real_model(bot, cases, options.model)
        return
    scored = score(bot, cases)
    for each in scored:
        if options.failures and (each.unseen or not each.result.passed):
            show(each.result, each.verdict, each.unseen)
    report(scored)


if __name__ == "__main__":
    main()
