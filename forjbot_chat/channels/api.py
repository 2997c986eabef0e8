from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from forjbot_chat.channels import outbox
from forjbot_chat.channels.models import Outgoing, TelegramConnection, WebhookConnection
from forjbot_core.auth import BotRequest

router = Router(tags=["channels"])


class TelegramOut(Schema):
    mode: TelegramConnection.Mode
    username: str
    is_failing: bool = Field(description="Whether the last error still holds.")
    last_error: str
    last_error_at: datetime | None


class ChannelsOut(Schema):
    telegram: TelegramOut | None
    webhook: bool = Field(description="Whether the signed webhook channel is set up.")
    undelivered: int


class UndeliveredOut(Schema):
    id: int
    channel: str
    address: str
    kind: Outgoing.Kind
    text: str
    state: Outgoing.State = Field(description="`pending` is still being retried.")
    attempts: int
    error: str
    created_at: datetime


@router.get("/channels", response=ChannelsOut)
def channels(request: BotRequest) -> dict[str, object]:
    """How the bot is connected."""
    return {
        "telegram": TelegramConnection.objects.filter(bot=request.auth).first(),
        "webhook": WebhookConnection.objects.filter(bot=request.auth).exists(),
        "undelivered": outbox.troubled().filter(bot=request.auth).count(),
    }


@router.get("/undelivered", response=list[UndeliveredOut])
@paginate
def undelivered(request: BotRequest) -> QuerySet[Outgoing]:
    """Messages whose last attempt at delivery failed, newest first."""
    return outbox.troubled().filter(bot=request.auth).order_by("-pk")


@router.post("/undelivered/{int:message_id}/retry", response={204: None})
def retry_delivery(request: BotRequest, message_id: int) -> Status[None]:
    """Send it again, from the part where it stopped."""
    if not outbox.retry(outbox.troubled().filter(bot=request.auth, pk=message_id)):
        raise Http404(f"This bot has no undelivered message {message_id}.")
    return Status(204, None)
