from django.db.models import Q

from forjbot_chat.models import UNFINISHED, Turn
from forjbot_core.models import BotConfig


def pending(bot: BotConfig) -> int:
    return bot.turns.filter(Q(state__in=UNFINISHED, inline=False) | Q(delivery=Turn.Delivery.PENDING)).count()
