from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from ninja import Field, Router, Schema, Status

from forjbot_chat.notifications.models import Recipient
from forjbot_core.auth import BotRequest
from forjbot_core.errors import InputError

router = Router(tags=["notifications"])


class RecipientIn(Schema):
    model_config = {"coerce_numbers_to_str": True}

    kind: Recipient.Kind
    address: str = Field(min_length=1, max_length=500, description="A Telegram chat's id, or a URL.")
    leads: bool = True
    handoffs: bool = True


class RecipientOut(RecipientIn):
    id: int


class RecipientList(Schema):
    items: list[RecipientOut]


class NewRecipient(RecipientOut):
    secret: str = Field(description="Signs a webhook's requests. The API gives it only now.")


@router.get("/notification-recipients", response=RecipientList)
def list_recipients(request: BotRequest) -> dict[str, Any]:
    return {"items": request.auth.recipients.order_by("pk")}


@router.post("/notification-recipients", response={201: NewRecipient})
def add_recipient(request: BotRequest, body: RecipientIn) -> Status[Recipient]:
    """Have new leads and handoffs announced to a Telegram chat or a signed webhook."""
    recipient = Recipient(bot=request.auth, **body.model_dump())
    try:
        recipient.full_clean()
    except ValidationError as error:
        raise InputError(f"address: {' '.join(error.messages)}") from None
    recipient.save()
    return Status(201, recipient)


@router.delete("/notification-recipients/{recipient_id}", response={204: None})
def remove_recipient(request: BotRequest, recipient_id: int) -> Status[None]:
    if not request.auth.recipients.filter(pk=recipient_id).delete()[0]:
        raise Http404(f"This bot has no recipient {recipient_id}.")
    return Status(204, None)
