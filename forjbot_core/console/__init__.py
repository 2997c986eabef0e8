"""Building blocks for console pages. Permissions say what a user may do; membership says to which bots."""

from forjbot_core.console.bots import BotFilter, BotScopedAdmin, chosen_bot, visible_bots, within_visible_bots
from forjbot_core.console.pages import ConsoleAdmin, ReadOnly, shown_once
from forjbot_core.console.secret_fields import SecretField, SecretKeepingForm
from forjbot_core.console.seen import SeenForm
from forjbot_core.stored_messages import worded

__all__ = [
    "BotFilter",
    "BotScopedAdmin",
    "ConsoleAdmin",
    "ReadOnly",
    "SecretField",
    "SecretKeepingForm",
    "SeenForm",
    "chosen_bot",
    "shown_once",
    "visible_bots",
    "within_visible_bots",
    "worded",
]
