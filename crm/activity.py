from datetime import datetime

from django.conf import settings

from crm.decay import days_past_grace, decay_person
from forjbot_core.models import EndUser


def before_activity(person: EndUser, at: datetime) -> None:
    """Charge a silence that is about to end for the daily runs that it missed: afterwards it leaves no trace."""
    bot = person.bot
    day = at.astimezone(bot.zone).date()
    # No run could have seen someone before the day they were added, so the gaps in an imported history cost nothing.
    known_earlier = person.created_at.astimezone(bot.zone).date() < day
    if settings.RELATION_DECAY_ENABLED and known_earlier and days_past_grace(person, bot, day):
        decay_person(person, day)
