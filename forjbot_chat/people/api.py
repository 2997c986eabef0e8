from typing import Any

from ninja import Router, Status

from forjbot_chat.people.erase import erase_person
from forjbot_chat.people.export import export_person
from forjbot_core.auth import BotRequest
from forjbot_core.people import person_or_404
from memory.api import profile

router = Router(tags=["people"])


@router.get("/users/{user}/export", response=dict[str, Any])
def export(request: BotRequest, user: str) -> dict[str, Any]:
    """Everything that is held about the person."""
    return export_person(person_or_404(request.auth, user))


# Django gives an address to one view, so this route must join the router that answers GET there.
@profile.router.delete("/users/{user}", response={204: None}, tags=["people"])
def erase(request: BotRequest, user: str) -> Status[None]:
    """Erases the person and everything that is held about them, at once and for good."""
    erase_person(person_or_404(request.auth, user))
    return Status(204, None)
