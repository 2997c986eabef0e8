"""What the steps of a turn hand to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypedDict

from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig, EndUser
from forjbot_core.text import Phrase
from memory.models import Message

_MOST_REFERENCES = 8


@dataclass(frozen=True)
class Reference:
    """Something that a message points at. It is data, and never the person's own words."""

    kind: str  # "reply", "quote", "link" or "start"
    text: str


@dataclass(frozen=True)
class Exchange:
    """The messages that get one reply: a single turn or a quick burst, oldest first. The first holds the lease."""

    turns: list[Turn]
    on_text: Callable[[str], None] | None = None
    caller_instructions: str = ""
    rehearsed: list[Message] | None = None  # in a rehearsal, the whole history: its person is stored nowhere

    @property
    def turn(self) -> Turn:
        return self.turns[0]

    @property
    def bot(self) -> BotConfig:
        return self.turn.bot

    @property
    def person(self) -> EndUser:
        """Whose history this is: a person or a group."""
        return self.turn.user

    @property
    def text(self) -> str:
        return "\n".join(turn.text for turn in self.turns if turn.text)

    @property
    def references(self) -> list[Reference]:
        """Oldest first, each once. Of a long burst's, links are the first to be left out. Costs no query."""
        start, until = self.person.start_payload, self.person.start_payload_until
        found = [Reference("start", start)] if start and (until is None or self.turn.created_at < until) else []
        found += [Reference(**one) for turn in self.turns for one in turn.payload.get("refers_to", [])]
        distinct = list(dict.fromkeys(found))
        kept = sorted(distinct, key=lambda one: one.kind == "link")[:_MOST_REFERENCES]
        return [one for one in distinct if one in kept]


class Source(TypedDict):
    document: str
    page: int | None
    section: str
    rows: str  # of a spreadsheet, such as "4–7, 12"
    text: str


# Runs inside the turn's commit, and is given the incoming messages as they were just stored.
Effect = Callable[[list[Message]], object]


@dataclass
class Outcome:
    """What a turn decided. Nothing of it is written until the commit."""

    reply: str = ""
    joins_history: bool = True
    sources: list[Source] = field(default_factory=list)
    image_ids: list[int] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)
    language: str = ""  # of our own phrases: the person's, if we have them in it
    admits_ignorance: bool = False  # of the whole question, or of a part
    unanswered: bool = False
    attaches_export: bool = False
    erases_person: bool = False
    effects: list[Effect] = field(default_factory=list)
    trace: dict[str, Any] | None = None


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[Exchange, str], Outcome]  # given the text after the command's name
    description: Phrase
