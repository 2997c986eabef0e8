"""One claimed turn: decide with no transaction open, then commit."""

import logging

from django.utils import timezone

from forjbot_chat.answer.compose import compose_answer
from forjbot_chat.commands import run_command
from forjbot_chat.commit import commit
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.handoff.pause import is_paused
from forjbot_chat.limits import notice_of_limit
from forjbot_chat.models import Turn
from forjbot_core.log_context import working_on_turn

logger = logging.getLogger(__name__)


def run_turn(exchange: Exchange) -> Turn:
    """Returns the turn that holds the reply. Raises LeaseLost, having written nothing, if it is no longer ours."""
    with working_on_turn(exchange.turn.pk):
        turn = commit(exchange, decide(exchange))
        log_done(turn)
        return turn


def log_done(turn: Turn) -> None:
    waited = (timezone.now() - turn.created_at).total_seconds()
    logger.info("Done in %.2f s: bot %s, %s, %d sources", waited, turn.bot.slug, turn.channel, len(turn.sources))


def decide(exchange: Exchange) -> Outcome:
    # A message that was edited, or transcribed, into the words of a command is still a message.
    is_command = exchange.turn.kind == Turn.Kind.COMMAND
    if outcome := run_command(exchange) if is_command else notice_of_limit(exchange):
        return outcome
    if not exchange.text or is_paused(exchange.person):
        return Outcome()
    return compose_answer(exchange)
