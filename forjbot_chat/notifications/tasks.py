from django.utils import timezone

from forjbot_chat.notifications.models import Notification
from forjbot_chat.notifications.sending import send_notification
from forjbot_core.jobs import enqueue

# An address that hangs holds a worker for each attempt, and documents and memory share those workers.
_MOST_A_SWEEP = 20


def sweep() -> None:
    due = Notification.objects.filter(state=Notification.State.PENDING, due_at__lte=timezone.now())
    for pk in due.order_by("due_at").values_list("pk", flat=True)[:_MOST_A_SWEEP]:
        enqueue(send_notification, pk)
