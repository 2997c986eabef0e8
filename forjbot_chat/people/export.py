from typing import Any

from forjbot_core.models import EndUser


def export_person(person: EndUser) -> dict[str, Any]:
    return {"user": person.public_id}
