from crm.decay import decay_bot
from forjbot_core.models import BotConfig


def decay_users_metric() -> int:
    """One run of the loyalty decay. Returns how many scores were lowered."""
    return sum(decay_bot(bot) for bot in BotConfig.objects.all())
