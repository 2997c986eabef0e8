from datetime import timedelta

from django.utils import timezone

from forjbot_chat.gaps.grouping import group_questions
from forjbot_chat.gaps.models import Question
from forjbot_core.jobs import enqueue

_TIME_FOR_ITS_OWN_JOB = timedelta(seconds=30)


def sweep() -> None:
    left = Question.objects.filter(awaits_grouping=True, asked_at__lt=timezone.now() - _TIME_FOR_ITS_OWN_JOB)
    for bot_id in left.values_list("bot_id", flat=True).distinct():
        enqueue(group_questions, bot_id)
