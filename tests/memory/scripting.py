"""Talking to memory in tests. The scripted model states the same claims to every batch, whatever is in it."""

from datetime import UTC, datetime, timedelta

from memory.facts.find import current_facts
from memory.history import NewMessage, append_messages
from memory.models import MemoryTask
from memory.tasks import sweep
from tests.support.jobs import run_queued_jobs

LONG_AGO = datetime(2026, 3, 10, 12, tzinfo=UTC)


def say(person, text, day=0, role="user", **fields):
    """An old message: the conversation is quiet, so its facts are due at once."""
    [message] = append_messages(person, [NewMessage(role, text, LONG_AGO + timedelta(days=day), **fields)])
    return message


def claim(quote, key, value, **fields):
    return {"quote": quote, "key": key, "value": value, **fields}


def is_extraction(request):
    return "response_format" in request


def script(llm, *claims, summary="A scripted summary."):
    def respond(request):
        if is_extraction(request):
            return {"facts": list(claims)}
        return summary(request) if callable(summary) else summary

    llm.responder = respond


def sent(request):
    return request["messages"][-1]["content"]


def profile(person):
    return sorted(map(str, current_facts(person)))


def run_when_due():
    """Skips the wait for a retry or a quiet moment."""
    MemoryTask.objects.update(due_at=LONG_AGO)
    sweep()
    run_queued_jobs()


def learn(llm, person, text, *claims, day=0):
    script(llm, *claims)
    message = say(person, text, day)
    run_queued_jobs()
    assert not person.messages.filter(awaits_extraction=True).exists()
    return message
