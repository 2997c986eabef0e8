"""A chat client sends its whole conversation with each request, and each message of it is stored once."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from forjbot_chat.channels.openai_api.request import ChatMessage
from forjbot_chat.commands import parse_command
from forjbot_chat.models import Turn
from forjbot_chat.people.commands import is_yes
from forjbot_core.models import EndUser
from memory.history import NewMessage, append_messages
from memory.locks import lock_person

_A_RETRY_COMES_WITHIN = timedelta(minutes=10)
_CLEARING_COMMANDS = ("reset", "forget")


def store_unseen(earlier: Sequence[ChatMessage], turn: Turn) -> None:
    """Messages have no ids, so they are counted: a third "yes" is new if two are stored."""
    person = turn.user
    messages = _worth_storing(earlier, person.bot.max_message_chars)
    if not messages:
        return
    with transaction.atomic():
        lock_person(person.pk)
        same_text = person.messages.filter(text__in={message.text for message in messages})
        stored = Counter(same_text.values_list("role", "text"))
        unseen, answers_seen_question = [], False
        for message in messages:
            seen = stored[message.role, message.text] > 0
            stored[message.role, message.text] -= 1
            # What follows a message that we have is our own reply, even if the client cut or reworded it.
            if not seen and not (message.role == "assistant" and answers_seen_question):
                unseen.append(NewMessage(message.role, message.text, at=turn.created_at))
            answers_seen_question = seen and message.role == "user"
        if unseen:
            append_messages(person, unseen)


def message_id_for(person: EndUser, earlier: Sequence[ChatMessage], text: str, *, says_retry: bool) -> str:
    """A new id, or that of the person's last turn if this is the same request again.

    A person who repeats themselves has a longer conversation each time. With no conversation, only the client knows.
    """
    said = json.dumps([[(message.role, message.text) for message in earlier], text])
    fingerprint = hashlib.sha256(said.encode()).hexdigest()[:32]
    last = person.turns.order_by("-pk").only("external_id", "created_at", "kind").first()
    is_recent = last and last.kind == Turn.Kind.MESSAGE and last.created_at > timezone.now() - _A_RETRY_COMES_WITHIN
    if last and is_recent and (earlier or says_retry) and last.external_id.startswith(fingerprint):
        return last.external_id
    return f"{fingerprint}-{uuid.uuid4().hex[:12]}"


def _worth_storing(earlier: Sequence[ChatMessage], most_characters: int) -> list[ChatMessage]:
    """Commands and their replies are no part of a history, and what a person has cleared must not come back."""
    kept: list[ChatMessage] = []
    follows_command, command = False, ""
    for message in earlier:
        if message.role == "user":
            command = _command_in(message.text, previous=command)
            if command in _CLEARING_COMMANDS:
                kept.clear()
        is_command = bool(command) and message.role == "user"
        if not is_command and not (follows_command and message.role == "assistant"):
            kept += [message] if len(message.text) <= most_characters else []
        follows_command = is_command
    return kept


def _command_in(text: str, previous: str) -> str:
    """The command's name, if the text is one. The "yes" that confirms /forget is one too."""
    if parsed := parse_command(text):
        return parsed[0].name
    return "yes" if previous == "forget" and is_yes(text) else ""
