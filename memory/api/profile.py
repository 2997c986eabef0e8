from datetime import datetime

from ninja import Field, Router, Schema, Status

from forjbot_core.auth import BotRequest
from forjbot_core.models import EndUser
from forjbot_core.people import person_or_404
from memory.models import Conversation
from memory.status import tasks_of
from memory.summary.edit import request_rebuild, shown_summary, write_summary
from memory.work.plan import retry_now

router = Router(tags=["memory"])


class TaskOut(Schema):
    kind: str = Field(description="`facts` or `summary`.")
    state: str = Field(description="`pending`, `scheduled`, `waiting` (for a model or tokens) or `failed`.")
    attempts: int
    error: str
    next_attempt_at: datetime | None


class ProfileOut(Schema):
    user: str
    name: str
    metric_score: int
    summary: str
    style_profile: str
    last_message_at: datetime | None
    tasks: list[TaskOut] = Field(description="Extraction and summarising that is not done yet.")


class SummaryIn(Schema):
    summary: str


def _profile(person: EndUser) -> dict[str, object]:
    conversation = Conversation.objects.filter(user=person).first() or Conversation()
    return {
        "user": person.public_id,
        "name": person.display_name,
        "metric_score": person.metric_score,
        "summary": shown_summary(person),
        "style_profile": conversation.style_profile,
        "last_message_at": person.last_message_at,
        "tasks": tasks_of(person),
    }


@router.get("/users/{user}", response=ProfileOut)
def get_profile(request: BotRequest, user: str) -> dict[str, object]:
    """A person's loyalty, summary and style."""
    return _profile(person_or_404(request.auth, user))


@router.put("/users/{user}/summary", response=ProfileOut)
def put_summary(request: BotRequest, user: str, body: SummaryIn) -> dict[str, object]:
    """Replaces the summary. Later messages are folded into this text."""
    person = person_or_404(request.auth, user)
    write_summary(person, body.summary)
    return _profile(person)


@router.post("/users/{user}/summary/rebuild", response={202: ProfileOut})
def rebuild_summary(request: BotRequest, user: str) -> Status[dict[str, object]]:
    """Empties the summary, and has the model write it again from the messages."""
    person = person_or_404(request.auth, user)
    request_rebuild(person)
    return Status(202, _profile(person))


@router.post("/users/{user}/process", response={202: ProfileOut})
def process_now(request: BotRequest, user: str) -> Status[dict[str, object]]:
    """Runs the person's scheduled and failed `tasks` now."""
    person = person_or_404(request.auth, user)
    retry_now(person)
    return Status(202, _profile(person))
