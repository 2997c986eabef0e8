"""Storing and recalling history, for developers who bring their own model."""

from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from ninja import Field, Router, Schema
from pydantic import BaseModel, StrictInt, field_validator

from forjbot_core.auth import BotRequest
from forjbot_core.errors import InputError
from forjbot_core.people import ensure_person, find_person
from memory.history import NewMessage, append_messages
from memory.recall.briefing import Briefing, brief
from memory.recall.lines import Line
from memory.work.plan import extract_now

router = Router(tags=["memory"])

USUAL_LIMIT, MOST_RECALLED = 10, 500
FEWEST_TOKENS, MOST_TOKENS = 50, 1_000_000
_FEWEST_TOKENS_OF_A_LINE = 20
YEARS = range(1900, 2200)


class MessageIn(Schema):
    id: str | StrictInt | None = Field(None, description="Your own id, unique per user. A repeat is stored once.")
    role: Literal["user", "assistant", "operator"]
    speaker: str | None = Field(None, max_length=200, description="The writer's name, which questions may use.")
    text: str
    at: datetime | None = Field(None, description="Now, if missing. Without an offset, in the bot's time zone.")

    @field_validator("at")
    @classmethod
    def _plausible(cls, at: datetime | None) -> datetime | None:
        if at and at.year not in YEARS:
            raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
        return at


class MessagesIn(Schema):
    messages: list[MessageIn]


class Stored(Schema):
    stored: int
    repeated: int = Field(description="Messages whose id was already there. They are left as they were.")


class RecallIn(Schema):
    query: str
    limit: int = Field(USUAL_LIMIT, ge=1, le=MOST_RECALLED, description="With `max_tokens`, by default as many as fit.")
    max_tokens: int | None = Field(
        default=None, ge=FEWEST_TOKENS, le=MOST_TOKENS, description="The most that `context` may take."
    )


# Plain pydantic models: ninja's Schema looks each field up through a Python wrapper, which costs a fifth of a recall.
class RecalledMessageOut(BaseModel):
    id: str | None = Field(description="The id it was stored with, if any.")
    role: str
    speaker: str
    text: str
    at: datetime
    excerpt: str = Field(description="What `context` holds of it: a long one's matching part, and any corrections.")
    score: float = Field(description="Comparable only within one reply.")
    matches: bool = Field(description="It really bears on the query, and is not just the nearest there is.")
    later_than: datetime | None = Field(description="The time of a recalled statement that it may have changed.")


class RecalledFactOut(BaseModel):
    id: int
    category: str
    key: str
    value: str
    importance: int
    quote: str


class RecallOut(BaseModel):
    messages: list[RecalledMessageOut] = Field(description="Best first.")
    facts: list[RecalledFactOut] = Field(description="Those that bear on the query, then the standing profile.")
    summary: str
    context: str = Field(description="All of the above as text, ready for a prompt.")
    degraded: list[str]


@router.post("/users/{user}/messages", response=Stored, summary="Store history without replying")
def store_messages(request: BotRequest, user: str, body: MessagesIn) -> Stored:
    """All of the messages are stored, or none. They are searchable by words at once; vectors follow."""
    longest = request.auth.max_message_chars
    for place, message in enumerate(body.messages):
        if len(message.text) > longest:
            raise InputError(f"messages.{place}.text has {len(message.text)} characters; this bot takes {longest}.")
    messages = [
        NewMessage(item.role, item.text, item.at, item.speaker or "", "" if item.id is None else str(item.id))
        for item in body.messages
    ]
    with transaction.atomic():
        person = ensure_person(request.auth, user)
        rows = append_messages(person, messages)
        if sum(row.is_own_words for row in rows) > 1:  # a history, not a turn of a conversation that is going on
            extract_now(person)
    return Stored(stored=len(rows), repeated=len(messages) - len(rows))


@router.post("/users/{user}/recall", response=RecallOut, summary="Recall what bears on a query")
def recall(request: BotRequest, user: str, body: RecallIn) -> dict[str, Any]:
    """Stores nothing and calls no chat model. A user who has not written yet has an empty memory."""
    if not body.query.strip():
        raise InputError("query is empty: send the question or message to recall for.")
    person = find_person(request.auth, user)
    limit = body.limit
    if body.max_tokens and "limit" not in body.model_fields_set:
        limit = min(body.max_tokens // _FEWEST_TOKENS_OF_A_LINE, MOST_RECALLED)
    found = brief(person, body.query, limit, body.max_tokens) if person else Briefing()
    return {
        "messages": [_described(line) for line in found.messages],
        "facts": [
            {
                "id": fact.pk,
                "category": fact.category,
                "key": fact.full_key,
                "value": fact.value,
                "importance": fact.importance,
                "quote": fact.quote,
            }
            for fact in found.facts
        ],
        "summary": found.summary,
        "context": found.context,
        "degraded": found.degraded,
    }


def _described(line: Line) -> dict[str, Any]:
    hit, row = line.hit, line.hit.row
    return {
        "id": row.external_id or None,
        "role": row.role,
        "speaker": row.speaker,
        "text": row.text,
        "at": row.at,
        "excerpt": line.excerpt,
        "score": round(hit.score, 3),
        "matches": hit.matches,
        "later_than": hit.later_than.at if hit.later_than else None,
    }
