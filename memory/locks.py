from forjbot_core.models import EndUser


def lock_person(person_id: int) -> bool:
    """Every write to a person's memory takes this lock first. False once the person is erased."""
    return bool(EndUser.objects.filter(pk=person_id).select_for_update(no_key=True).values_list("pk"))
