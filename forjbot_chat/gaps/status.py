from forjbot_core.models import BotConfig


def pending(bot: BotConfig) -> int:
    return bot.unanswered_questions.filter(awaits_grouping=True).count()
