from django.db.models.functions import Now

from forjbot_chat.channels.answering import answer_next
from forjbot_chat.channels.bursts import people_due
from forjbot_chat.channels.delivery import deliver, messages_due
from forjbot_chat.channels.models import Outgoing
from forjbot_chat.models import Turn


def answer_queued():
    """Answer every queued turn in this thread, with no wait for bursts or between attempts."""
    for _ in range(500):
        Turn.objects.filter(state=Turn.State.QUEUED).update(due_at=Now())
        due = people_due(100)
        if not due:
            return
        for person_id in due:
            answer_next(person_id)
    raise AssertionError("a turn never ends")


def deliver_queued():
    """Give every pending message an attempt now. One that fails is left for the next call."""
    Outgoing.objects.update(due_at=Now())
    tried = set()
    while due := messages_due(100, but_messages=tried):
        tried.update(due)
        for message_id in due:
            deliver(message_id)


def drain_replies():
    """What the `replies` worker does."""
    answer_queued()
    deliver_queued()
