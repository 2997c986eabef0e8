from forjbot_core.models import EndUser


def is_paused(person: EndUser) -> bool:
    return False
