from forjbot_core.models import EndUser


def erase_person(person: EndUser) -> None:
    person.delete()
