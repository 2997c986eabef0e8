"""Reads conversations in LoCoMo's format."""

import json
import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

UNANSWERABLE = 5
_TIME_FORMATS = ("%I:%M %p on %d %B, %Y", "%d.%m.%Y, %H:%M:%S")
_TURN_ID = re.compile(r"D\d+:\d+")


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    category: int
    evidence: frozenset[str]

    def share_found(self, ids: list[str]) -> float:
        return len(self.evidence.intersection(ids)) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    user: str
    messages: list[dict[str, str]]  # as `POST messages` takes them
    questions: list[Question]


def read_conversations(path: Path) -> list[Conversation]:
    """From a JSON file, or every JSON file of a folder. Raises ValueError, which names what is wrong."""
    samples = []
    for file in sorted(path.glob("*.json")) if path.is_dir() else [path]:
        try:
            content = json.loads(file.read_bytes())
            samples += [(file, sample) for sample in (content if isinstance(content, list) else [content])]
        except (OSError, ValueError) as error:
            raise ValueError(f"Cannot read {file}: {error}") from error
    conversations = []
    for number, (file, sample) in enumerate(samples, 1):
        try:
            conversations.append(_conversation(f"conversation-{number}", sample))
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{file} is not in LoCoMo's format: {error!r}") from error
    if not (asked := [conversation for conversation in conversations if conversation.questions]):
        raise ValueError(f"{path} holds no conversation with a question that has evidence.")
    return asked


def in_bursts(conversation: Conversation) -> Conversation:
    """As people type in a messenger: each sentence a message, in lower case, with no full stop.

    Of an evidence message, the sentence that shares most with the question and its answer is taken as the evidence.
    """
    pieces = {
        message["id"]: [
            message | {"id": f"{message['id']}.{number}", "text": sentence.lower().rstrip(".!")}
            for number, sentence in enumerate(re.split(r"(?<=[.!?])\s+", message["text"].strip()))
        ]
        for message in conversation.messages
    }
    names = _word_starts(" ".join({message["speaker"] for message in conversation.messages}))

    def evidence(question: Question, message_id: str) -> str:
        asked, answer = _word_starts(question.text) - names, _word_starts(question.answer) - names
        said = {piece["id"]: _word_starts(piece["text"]) for piece in pieces[message_id]}
        return max(said, key=lambda key: (2 * len(said[key] & answer) + len(said[key] & asked), len(said[key])))

    return Conversation(
        conversation.user,
        [piece for burst in pieces.values() for piece in burst],
        [
            replace(question, evidence=frozenset(evidence(question, message_id) for message_id in question.evidence))
            for question in conversation.questions
        ],
    )


def _word_starts(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


def _conversation(user: str, sample: dict[str, Any]) -> Conversation:
    talk = sample["conversation"]
    sessions = sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key))
    messages = [
        {
            "id": turn["dia_id"],
            "role": "user" if turn["speaker"] == talk["speaker_a"] else "assistant",
            "speaker": turn["speaker"],
            "text": turn["text"] + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
            "at": _time(talk[f"session_{session}_date_time"]).isoformat(),
        }
        for session in sessions
        for turn in talk[f"session_{session}"]
    ]
    known = {message["id"] for message in messages}
    questions = [
        Question(item["question"], str(item.get("answer", "")), item["category"], evidence)
        for item in sample["qa"]
        if item["category"] != UNANSWERABLE
        and (evidence := frozenset(_TURN_ID.findall(" ".join(item.get("evidence", [])))))
        and evidence <= known
    ]
    return Conversation(user, messages, questions)


def _time(text: str) -> datetime:
    for time_format in _TIME_FORMATS:
        try:
            return datetime.strptime(text, time_format)
        except ValueError:
            continue
    return datetime.fromisoformat(text)
