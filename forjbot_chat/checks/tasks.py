from datetime import timedelta

from django.utils import timezone

from forjbot_chat.checks.models import Run
from forjbot_chat.checks.running import continue_run
from forjbot_core.jobs import enqueue

_TIME_FOR_ITS_OWN_JOB = timedelta(seconds=30)


def sweep() -> None:
    left = Run.objects.filter(finished_at=None, due_at__lt=timezone.now() - _TIME_FOR_ITS_OWN_JOB)
    for run_id in left.values_list("pk", flat=True):
        enqueue(continue_run, run_id)
