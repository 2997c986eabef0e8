"""The daily Django-Q schedules. They live in the database, so each fires once however many workers there are."""

from django.conf import settings
from django.db import connection, transaction
from django_q.models import Schedule


@transaction.atomic
def install_schedules() -> None:
    with connection.cursor() as cursor:
        # Names are not unique there, so workers that start together take turns.
        cursor.execute("LOCK TABLE django_q_schedule IN EXCLUSIVE MODE")
    for name, function, enabled in (
        ("expire_traces", "forjbot_chat.tasks.expire_traces", True),
        ("decay_users_metric", "crm.tasks.decay_users_metric", settings.RELATION_DECAY_ENABLED),
    ):
        if enabled:
            Schedule.objects.update_or_create(name=name, defaults={"func": function, "schedule_type": Schedule.DAILY})
        else:
            Schedule.objects.filter(name=name).delete()
