"""What a bot's operator wants remembered, and what never."""

import re

from forjbot_core.models import BotConfig
from memory.language.keys import KEYS, known_key, slug, spec_of
from memory.language.words import one_line, stems


def as_list(rule: str) -> str:
    """For a model."""
    return "; ".join(_items(rule))


def is_forbidden(bot: BotConfig, key: str) -> bool:
    """Code can hold to an item that names a key or a category. The model is told of these and of all others."""
    named = {name for item in _items(bot.never_remember) for name in (known_key(item), slug(item))}
    return key in named or spec_of(key).category in named


def names_the_forbidden(bot: BotConfig, note: str) -> bool:
    """A note has no key, so only its words can show it."""
    forbidden = [*_items(bot.never_remember), *(key for key in KEYS if is_forbidden(bot, key))]
    return any(stems(item) <= stems(note) for item in forbidden)


def _items(rule: str) -> list[str]:
    return list(filter(None, map(one_line, re.split(r"[,;\n]", rule))))
