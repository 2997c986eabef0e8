"""Counting a bot's model tokens, replies and background work alike."""

from django.db import connection
from django.db.models import F, Sum

from forjbot_core.inference.chat import Usage
from forjbot_core.models import BotConfig


def record_usage(bot: BotConfig, purpose: str, usage: Usage) -> None:
    """Call outside a transaction: the tokens are spent even if the work is rolled back, and the row is a busy one."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO forjbot_core_dailyusage AS u (bot_id, day, purpose, calls, prompt_tokens, completion_tokens)
            SELECT id, %s, %s, 1, %s, %s FROM forjbot_core_botconfig WHERE id = %s
            ON CONFLICT (bot_id, day, purpose) DO UPDATE SET
                calls = u.calls + 1,
                prompt_tokens = u.prompt_tokens + excluded.prompt_tokens,
                completion_tokens = u.completion_tokens + excluded.completion_tokens
            """,
            [bot.today(), purpose, usage.prompt_tokens, usage.completion_tokens, bot.pk],
        )


def tokens_today(bot: BotConfig) -> int:
    today = bot.usage.filter(day=bot.today())
    return today.aggregate(total=Sum(F("prompt_tokens") + F("completion_tokens")))["total"] or 0


def out_of_tokens(bot: BotConfig) -> bool:
    return bot.daily_tokens is not None and tokens_today(bot) >= bot.daily_tokens
