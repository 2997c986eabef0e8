import json

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest
from ninja import Field, Router, Schema

from forjbot_chat.inline import chat_now
from forjbot_chat.models import Turn
from forjbot_chat.people.export import export_person
from forjbot_core.auth import BotRequest
from forjbot_core.discovery import modules_offering
from forjbot_core.jobs import worker_seen
from forjbot_core.people import ensure_person
from rag.retrieve import available_images, image_url

router = Router(tags=["chat"])


class ChatIn(Schema):
    model_config = {"coerce_numbers_to_str": True}

    user: str = Field(description="Your own id for the person.")
    text: str = Field(min_length=1)
    id: str | None = Field(None, max_length=200, description="Your id for this message: a repeat gets the same reply.")


class SourceOut(Schema):
    document: str
    page: int | None
    section: str = Field("", description="The headings above the passage or the table.")
    rows: str = Field("", description='Of a spreadsheet, as its program counts them: "4–7, 12".')
    text: str


class ChatOut(Schema):
    reply: str = Field(description="Empty while an operator has the conversation.")
    sources: list[SourceOut]
    images: list[str]
    degraded: list[str] = Field(description="What was missing or down, in plain words.")
    turn_id: int | None


class StatusOut(Schema):
    pending: int = Field(description="Background work not yet done, vectors included.")
    waiting: int = Field(description="Work that waits for a model.")
    worker_seen: bool


def reply_text(turn: Turn) -> str:
    """The reply for a caller that can only be given text."""
    if not turn.attaches_export:
        return turn.reply
    export = json.dumps(export_person(turn.user), cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
    return f"{turn.reply}\n\n{export}"


def describe_reply(request: HttpRequest, turn: Turn) -> ChatOut:
    images = available_images(turn.bot, turn.image_ids) if turn.image_ids else []
    return ChatOut(
        reply=reply_text(turn),
        sources=turn.sources,
        images=[request.build_absolute_uri(image_url(image)) for image in images],
        degraded=turn.degraded,
        turn_id=turn.pk,
    )


@router.post("/chat", response=ChatOut)
def chat(request: BotRequest, message: ChatIn) -> ChatOut:
    """Answer a person's message. `/reset` and the other commands work here too."""
    person = ensure_person(request.auth, message.user)
    return describe_reply(request, chat_now(person, message.text, message_id=message.id or ""))


@router.get("/status", response=StatusOut)
def status(request: BotRequest) -> StatusOut:
    """Poll until `pending` is 0 to know that what you sent is fully indexed."""
    return StatusOut(
        pending=sum(module.pending(request.auth) for module in modules_offering("status", "pending")),
        waiting=sum(module.waiting(request.auth) for module in modules_offering("status", "waiting")),
        worker_seen=worker_seen(),
    )
