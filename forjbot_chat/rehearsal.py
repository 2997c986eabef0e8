"""Answering as a real turn would, for no one: a rehearsal stores no person, message, lead or fact."""

from collections.abc import Sequence

from django.utils import timezone

from forjbot_chat.answer.compose import compose_answer
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig, Channel, EndUser
from memory.models import Message, Role


def rehearse(bot: BotConfig, turns: Sequence[str], history: Sequence[tuple[str, str]] = ()) -> Outcome:
    """The outcome of the last of a person's `turns`. `history` holds the role and text of messages before them."""
    nobody = EndUser(bot=bot, channel=Channel.CONSOLE)
    said = [Message(role=role, text=text, at=timezone.now()) for role, text in history]
    outcome = Outcome()
    for text in turns:
        turn = Turn(bot=bot, user=nobody, channel=Channel.CONSOLE, inline=True, text=text)
        outcome = compose_answer(Exchange([turn], rehearsed=said))
        said = [
            *said,
            Message(role=Role.USER, text=text, at=turn.created_at),
            Message(role=Role.ASSISTANT, text=outcome.reply, at=timezone.now()),
        ]
    return outcome
