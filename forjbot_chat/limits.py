"""A bot's limits on messages."""

from ninja.errors import HttpError

from forjbot_core.models import EndUser


def refuse_over_limits(person: EndUser, text: str) -> None:
    if len(text) > person.bot.max_message_chars:
        raise HttpError(413, f"text has {len(text)} characters; this bot takes {person.bot.max_message_chars}.")
