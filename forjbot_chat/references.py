"""What a message refers to, as it is kept: in its turn's payload, or for /start on the person."""

from datetime import datetime, timedelta
from typing import Any

from forjbot_core.models import EndUser
from forjbot_core.models.people import LONGEST_START_PAYLOAD

# The first message after a link is often only a greeting.
_START_OUTLASTS_FIRST_MESSAGE_BY = timedelta(minutes=15)


def after_edit(stored: dict[str, Any], edited: dict[str, Any]) -> dict[str, Any]:
    """An edit changes a message's links, but not what it replied to, whose writer may have been erased since."""
    quoted = [one for one in stored.get("refers_to", []) if one["kind"] != "link"]
    return _referring_to(stored, quoted + _links(edited))


def without_quotations(payload: dict[str, Any]) -> dict[str, Any]:
    """Without what may be another person's words, or say whose they were."""
    return _referring_to({key: value for key, value in payload.items() if key != "quoted_person"}, _links(payload))


def keep_start_payload(person: EndUser, payload: str) -> None:
    """On the person's row, which every turn reads anyway."""
    row = EndUser.objects.filter(pk=person.pk)
    row.update(start_payload=payload[:LONGEST_START_PAYLOAD], start_payload_until=None)


def spend_start_payload(person: EndUser, at: datetime) -> None:
    """It waits any time for the first ordinary message, and then runs out."""
    if person.start_payload and not person.start_payload_until:
        EndUser.objects.filter(pk=person.pk).update(start_payload_until=at + _START_OUTLASTS_FIRST_MESSAGE_BY)


def _links(payload: dict[str, Any]) -> list[dict[str, str]]:
    return [one for one in payload.get("refers_to", []) if one["kind"] == "link"]


def _referring_to(payload: dict[str, Any], references: list[dict[str, str]]) -> dict[str, Any]:
    rest = {key: value for key, value in payload.items() if key != "refers_to"}
    return rest | {"refers_to": references} if references else rest
