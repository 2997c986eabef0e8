"""Histories in which a person states one preference on each topic, each followed by unrelated talk."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.locomo_data import Conversation, Question, read_conversations

UNRELATED_AFTER_EACH = 30
_CHANGES = Path(__file__).parent / "preferences" / "changes.json"
_STARTED = datetime(2026, 1, 5, 9, tzinfo=UTC)
_LONGEST_TALK = 1500  # messages of one source: more only lengthen the embedding

Said = tuple[str, str]  # a role and a text


@dataclass(frozen=True)
class Preferences:
    topics: dict[str, list[dict[str, str]]]  # each item has a `preference` and a `question`
    unrelated: list[Said]


def read_preferences(path: Path, unrelated: Path | None) -> Preferences:
    """A folder of PrefEval's topics, or one file with `topics` and `unrelated` exchanges of its own."""
    if path.is_dir():
        if unrelated is None:
            raise ValueError("PrefEval has no unrelated talk: name MTRAG's or LoCoMo's folder with --unrelated.")
        return Preferences(
            {file.stem: json.loads(file.read_bytes()) for file in sorted(path.glob("*.json"))}, _talk(unrelated)
        )
    own = json.loads(path.read_bytes())
    return Preferences(
        own["topics"], [(role, pair[role]) for pair in own["unrelated"] for role in ("user", "assistant")]
    )


def histories(preferences: Preferences, most_people: int) -> list[Conversation]:
    """Person n has the nth preference of each topic. A question's evidence is the message that states it."""
    people = min(most_people, *map(len, preferences.topics.values()))
    return [_history(preferences, number) for number in range(people)]


def history_of_changes(language: str, talk: list[Said]) -> Conversation:
    """Ten statements, and later a change of each. A question's evidence is the change."""
    changes = json.loads(_CHANGES.read_bytes())[language]
    statements = {
        f"{kind}{n}": change[at] for at, kind in enumerate(("old", "new")) for n, change in enumerate(changes)
    }
    questions = [Question(asked, new, 0, frozenset([f"new{n}-0"])) for n, (_, new, asked) in enumerate(changes)]
    return Conversation("changeable", _messages(statements, talk, 0), questions)


def _history(preferences: Preferences, number: int) -> Conversation:
    chance = random.Random(number)
    topics = chance.sample(sorted(preferences.topics), len(preferences.topics))
    items = {topic: preferences.topics[topic][number] for topic in topics}
    statements = {topic: item["preference"] for topic, item in items.items()}
    messages = _messages(statements, preferences.unrelated, 2 * chance.randrange(len(preferences.unrelated) // 2))
    questions = [
        Question(item["question"], item["preference"], 0, frozenset([f"{topic}-0"])) for topic, item in items.items()
    ]
    return Conversation(f"person-{number}", messages, questions)


def _messages(statements: dict[str, str], talk: list[Said], place: int) -> list[dict[str, str]]:
    messages: list[dict[str, str]] = []
    for day, (topic, statement) in enumerate(statements.items()):
        after = [talk[(place + step) % len(talk)] for step in range(UNRELATED_AFTER_EACH)]
        place += UNRELATED_AFTER_EACH
        for minute, (role, text) in enumerate([("user", statement), *after]):
            # The day ends amid the unrelated talk, since recall favours a sitting's first messages.
            at = _STARTED + timedelta(days=day + (minute > UNRELATED_AFTER_EACH // 2), minutes=len(messages))
            messages.append({"id": f"{topic}-{minute}", "role": role, "text": text, "at": at.isoformat()})
    return messages


def _talk(folder: Path) -> list[Said]:
    if files := sorted(folder.glob("*/tasks.jsonl")):
        return [said for file in files for said in _mtrag_talk(file)[: _LONGEST_TALK // len(files)]]
    messages = [message for conversation in read_conversations(folder) for message in conversation.messages]
    return [(message["role"], message["text"]) for message in messages[:_LONGEST_TALK]]


def _mtrag_talk(file: Path) -> Sequence[Said]:
    """A task repeats the turns before it, and ends with a question that has no answer yet."""
    with file.open(encoding="utf-8") as lines:
        tasks = [json.loads(line)["messages"] for line in lines if line.strip()]
    pairs = dict.fromkeys(
        (asked["text"], answer["text"]) for task in tasks for asked, answer in zip(task[::2], task[1::2], strict=False)
    )
    return [said for asked, answer in pairs for said in (("user", asked), ("assistant", answer))]
