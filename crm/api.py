from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.utils import timezone
from ninja import Field, Query, Router, Schema, Status

from crm.export import describe_lead, leads_csv
from crm.leads import checked_email, checked_phone, edit_lead, possible_owners, search_leads
from crm.loyalty import set_score
from crm.models import Lead, ScoreChange
from crm.paging import Page
from forjbot_core.auth import BotRequest
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig
from forjbot_core.people import find_person, person_or_404

router = Router(tags=["leads and loyalty"])


class LeadOut(Schema):
    id: int
    user: str
    name: str
    phone: str = Field(description="In E.164 form, or empty.")
    email: str
    other_contacts: list[str] = Field(description="Earlier or additional contacts that the person gave.")
    interest: str
    stage: Lead.Stage
    owner: str | None
    notes: str
    created_at: datetime
    updated_at: datetime


class LeadList(Schema):
    items: list[LeadOut]
    count: int


class LeadFilter(Schema):
    stage: Lead.Stage | None = None
    owner: str | None = Field(None, description="An operator's user name.")
    user: str | None = None
    q: str = Field("", description="Part of a name, contact, interest or note.")
    updated_since: datetime | None = None


class LeadChanges(Schema):
    """Fields that are left out stay as they are."""

    model_config = {"extra": "forbid"}

    name: str = Field("", max_length=200)
    phone: str = ""
    email: str = ""
    interest: str = Field("", max_length=500)
    stage: Lead.Stage = Lead.Stage.NEW
    owner: str | None = None
    notes: str = ""


class ScoreChangeOut(Schema):
    source: str
    delta: int
    score: int
    reason: str
    note: str = Field(description="Why a request was limited or ignored.")
    at: datetime


class ScoreLog(Schema):
    metric_score: int
    items: list[ScoreChangeOut]
    count: int


class ScoreIn(Schema):
    metric_score: int = Field(strict=True)
    reason: str = Field(min_length=1, max_length=500)


def _filtered(bot: BotConfig, wanted: LeadFilter) -> QuerySet[Lead]:
    leads = search_leads(bot.leads.select_related("user", "owner"), wanted.q)
    if wanted.stage:
        leads = leads.filter(stage=wanted.stage)
    if wanted.owner:
        leads = leads.filter(owner__username=wanted.owner)
    if wanted.user:
        person = find_person(bot, wanted.user)
        leads = leads.filter(user=person) if person else leads.none()
    if since := wanted.updated_since:
        leads = leads.filter(updated_at__gte=since if timezone.is_aware(since) else since.replace(tzinfo=bot.zone))
    return leads.order_by("-id")


def _lead_or_404(bot: BotConfig, lead_id: int) -> Lead:
    if lead := bot.leads.select_related("user", "owner").filter(pk=lead_id).first():
        return lead
    raise Http404(f"This bot has no lead {lead_id}.")


@router.get("/leads", response=LeadList)
def list_leads(request: BotRequest, wanted: Query[LeadFilter], page: Query[Page]) -> dict[str, Any]:
    """Newest first."""
    leads = _filtered(request.auth, wanted)
    return {"items": [describe_lead(lead) for lead in page.of(leads)], "count": leads.count()}


@router.get("/leads.csv")
def export_leads(request: BotRequest, wanted: Query[LeadFilter]) -> HttpResponse:
    """A file that is safe to open in a spreadsheet."""
    return leads_csv(_filtered(request.auth, wanted))


@router.get("/leads/{lead_id}", response=LeadOut)
def get_lead(request: BotRequest, lead_id: int) -> dict[str, Any]:
    return describe_lead(_lead_or_404(request.auth, lead_id))


@router.patch("/leads/{lead_id}", response=LeadOut)
def change_lead(request: BotRequest, lead_id: int, body: LeadChanges) -> dict[str, Any]:
    lead, changes = _lead_or_404(request.auth, lead_id), body.model_dump(exclude_unset=True)
    if "phone" in changes:
        changes["phone"] = checked_phone(request.auth, body.phone)
    if "email" in changes:
        changes["email"] = checked_email(body.email)
    if body.owner is not None:
        changes["owner"] = possible_owners(request.auth).filter(username=body.owner).first()
        if changes["owner"] is None:
            raise InputError(f"owner {body.owner!r} is not an operator of this bot.")
    edit_lead(lead, changes)
    return describe_lead(lead)


@router.delete("/leads/{lead_id}", response={204: None})
def delete_lead(request: BotRequest, lead_id: int) -> Status[None]:
    _lead_or_404(request.auth, lead_id).delete()
    return Status(204, None)


@router.get("/users/{user}/loyalty", response=ScoreLog)
def loyalty_log(request: BotRequest, user: str, page: Query[Page]) -> dict[str, Any]:
    """The score, and why it changed, newest first."""
    person = person_or_404(request.auth, user)
    changes = person.score_changes.order_by("-id")
    return {"metric_score": person.metric_score, "items": page.of(changes), "count": changes.count()}


@router.put("/users/{user}/loyalty", response=ScoreChangeOut)
def set_loyalty(request: BotRequest, user: str, body: ScoreIn) -> ScoreChange:
    return set_score(person_or_404(request.auth, user), body.metric_score, ScoreChange.Source.API, body.reason)
