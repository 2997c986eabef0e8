"""What every committed turn sets off, with or without a model."""

from forjbot_chat.exchange import Exchange, Outcome
from memory.models import Message


def follow_through(exchange: Exchange, outcome: Outcome, incoming: list[Message]) -> None:
    """Runs inside the turn's commit."""
