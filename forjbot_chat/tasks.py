from datetime import timedelta

from django.utils import timezone

from forjbot_chat.leases import fail_abandoned_inline_turns
from forjbot_core.models import BotConfig


def sweep() -> None:
    fail_abandoned_inline_turns()


def expire_traces() -> None:
    for bot in BotConfig.objects.all():
        oldest_kept = timezone.now() - timedelta(days=bot.trace_days)
        bot.turns.filter(created_at__lt=oldest_kept, trace__isnull=False).update(trace=None)
