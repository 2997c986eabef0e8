from datetime import datetime
from typing import Any

from django.http import Http404
from ninja import Field, Query, Router, Schema, Status

from crm.paging import Page
from forjbot_chat.gaps.answering import answer_gap, change_answer, set_dismissed, withdraw_answer
from forjbot_chat.gaps.models import Gap, GapState
from forjbot_core.auth import BotRequest
from forjbot_core.models import BotConfig
from knowledge.models import Suggestion

router = Router(tags=["unanswered questions"])

_RECENT_WORDINGS = 50


class GapOut(Schema):
    id: int
    question: str = Field(validation_alias="title", description="As it was first asked.")
    times: int
    people: int
    last_asked: datetime
    state: GapState
    suggestion_id: int | None


class GapList(Schema):
    items: list[GapOut]
    count: int


class WordingOut(Schema):
    user: str = Field(validation_alias="user.public_id")
    text: str
    asked_at: datetime
    reply: str = Field(validation_alias="turn.reply")
    unsupported: str = Field(validation_alias="turn.unsupported", description="Its amounts that nothing supports.")


class GapDetail(GapOut):
    wordings: list[WordingOut]

    @staticmethod
    def resolve_wordings(gap: Gap) -> Any:
        return gap.questions.select_related("user", "turn").defer("turn__trace").order_by("-pk")[:_RECENT_WORDINGS]


class AnswerIn(Schema):
    answer: str = Field(min_length=1)
    question: str = Field(
        "", description="The record's title. By default, the first wording, without personal details."
    )
    project: str = Field("", description="A slug. Needed only when several projects are linked to the bot.")


class FiledOut(Schema):
    suggestion_id: int = Field(validation_alias="pk")


class DismissalIn(Schema):
    dismissed: bool


def _gap_or_404(bot: BotConfig, gap_id: int) -> Any:
    if gap := Gap.objects.filter(bot=bot, pk=gap_id).described().first():
        return gap
    raise Http404(f"This bot has no unanswered question {gap_id}.")


@router.get("/gaps", response=GapList)
def list_gaps(request: BotRequest, page: Query[Page], state: GapState = GapState.OPEN) -> dict[str, Any]:
    """Questions that the bot could not answer, grouped by meaning, most asked first."""
    gaps = Gap.objects.filter(bot=request.auth).described().in_state(state)
    return {"items": page.of(gaps), "count": gaps.count()}


@router.get("/gaps/{gap_id}", response=GapDetail)
def get_gap(request: BotRequest, gap_id: int) -> Gap:
    return _gap_or_404(request.auth, gap_id)


@router.patch("/gaps/{gap_id}", response=GapOut)
def dismiss_gap(request: BotRequest, gap_id: int, body: DismissalIn) -> Gap:
    set_dismissed(Gap.objects.filter(bot=request.auth, pk=gap_id), body.dismissed)
    return _gap_or_404(request.auth, gap_id)


@router.post("/gaps/{gap_id}/answer", response={201: GapOut})
def suggest_answer(request: BotRequest, gap_id: int, body: AnswerIn) -> Status[Gap]:
    """Files a suggestion. The bot uses it once a reviewer has approved it."""
    gap = _gap_or_404(request.auth, gap_id)
    answer_gap(gap, body.question, body.answer, by="the API", project_slug=body.project)
    return Status(201, _gap_or_404(request.auth, gap_id))


@router.put("/gaps/{gap_id}/answer", response={202: FiledOut})
def suggest_change(request: BotRequest, gap_id: int, body: AnswerIn) -> Status[Suggestion]:
    """Files a change to the approved answer, for a reviewer. Without `question`, the title stays."""
    return Status(202, change_answer(_gap_or_404(request.auth, gap_id), body.question, body.answer, by="the API"))


@router.delete("/gaps/{gap_id}/answer", response={202: FiledOut})
def suggest_withdrawal(request: BotRequest, gap_id: int) -> Status[Suggestion]:
    """Files the approved answer's withdrawal, for a reviewer."""
    return Status(202, withdraw_answer(_gap_or_404(request.auth, gap_id), by="the API"))
