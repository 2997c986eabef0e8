"""What becomes of a model's right and wrong claims. The method is in docs/benchmarks/extraction.md."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.extraction import STARTED
from benchmarks.harness import print_table, start_installation
from forjbot_core.inference.chat import ChatClient, ChatEndpoint
from tests.support.fake_llm import FakeLLM

OUTCOMES = ("kept", "unsure", "dropped", "inverted or misattributed")
SECOND_LOOKS = ("judges rightly", "repeats every claim")


def outcome(case: dict[str, Any], name: str, model: FakeLLM, second_look: str) -> str:
    """The first request gets the case's claim. A second gets it again if it is right, or if the model only repeats."""
    # Models can be imported only once the installation has started.
    from django.db import transaction

    from forjbot_core.models import BotConfig
    from forjbot_core.people import ensure_person
    from memory.extraction.step import Extraction
    from memory.history import NewMessage, append_messages
    from memory.model_calls import BackgroundModel

    claim, upheld = case["claim"], case["right"] or second_look == SECOND_LOOKS[1]
    model.requests.clear()
    model.responder = lambda _: {"facts": [claim] if len(model.requests) == 1 or upheld else []}
    bot, _ = BotConfig.objects.get_or_create(slug="claims")
    person = ensure_person(bot, name)
    append_messages(person, [NewMessage("user", case["message"], STARTED)])
    step = Extraction(person)
    step.ask(BackgroundModel(bot, ChatClient(ChatEndpoint(model.url, "scripted"))), attempts=0)
    with transaction.atomic():
        step.store()
    if not (fact := person.facts.first()):
        return "unsure" if person.unsure_facts.exists() else "dropped"
    as_claimed = (bool(fact.subject), not fact.is_current) == (bool(claim.get("about")), bool(claim.get("ended")))
    return "kept" if as_claimed else OUTCOMES[3]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.claims", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON lines of `message`, `claim` and `right`")
    parser.add_argument("--errors", action="store_true", help="list right claims not kept, and wrong ones kept")
    options = parser.parse_args()
    start_installation("none")
    rows: list[list[object]] = []
    with FakeLLM() as model:
        for file in options.files:
            cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
            for right, second_look in ((True, SECOND_LOOKS[0]), *((False, way) for way in SECOND_LOOKS)):
                counts: Counter[str] = Counter()
                for number, case in enumerate(case for case in cases if case["right"] == right):
                    result = outcome(case, f"{len(rows)}-{number}", model, second_look)
                    counts.update([result, *["asked again"] * (len(model.requests) > 1)])
                    if options.errors and second_look == SECOND_LOOKS[0] and (result == "kept") != right:
                        print(result, json.dumps(case, ensure_ascii=False), file=sys.stderr)
                label = [file.stem, "right" if right else "wrong", second_look]
                rows.append([*label, *(counts[name] for name in (*OUTCOMES, "asked again"))])
    print_table(["File", "Claims", "The second look", *OUTCOMES, "asked again"], rows)


if __name__ == "__main__":
    main()
