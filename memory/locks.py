from forjbot_core.search.scope import run_sql


def lock_person(person_id: int) -> bool:
    """Every write to a person's memory takes this lock first. False once the person is erased."""
    # In SQL: a turn locks several times, and building a queryset costs more than the lock.
    return bool(run_sql("SELECT id FROM forjbot_core_enduser WHERE id = %s FOR NO KEY UPDATE", [person_id]))
