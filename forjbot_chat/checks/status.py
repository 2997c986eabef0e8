from forjbot_chat.checks.models import Answer, State
from forjbot_core.models import BotConfig


def pending(bot: BotConfig) -> int:
    """The questions still to ask, and at least one until the run is marked as finished."""
    run = bot.check_runs.filter(finished_at=None).first()
    return max(Answer.objects.filter(run=run, state=State.WAITING).count(), 1) if run else 0
