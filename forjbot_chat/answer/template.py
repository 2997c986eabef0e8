"""A bot's system prompt and its variables."""

import re
from collections.abc import Mapping
from importlib.resources import files

from forjbot_core.models import BotConfig

_INSTRUCTIONS = (files("forjbot_chat") / "prompts" / "instructions.txt").read_text(encoding="utf-8").strip()
_LANGUAGE_NAMES = {"en": "English", "ru": "Russian", "pt": "Portuguese"}

# What changes least comes first, so that a model's server can reuse the start of the prompt.
_LAYERS = {
    "background_summary": "<earlier_conversation>\n{background_summary}\n</earlier_conversation>",
    "style_profile": "<their_style>\n{style_profile}\n</their_style>",
    "user_facts": "<about_the_person>\n{user_facts}\n</about_the_person>",
    "retrieved_messages": "<older_messages>\n{retrieved_messages}\n</older_messages>",
    "retrieved_docs": "<documents>\n{retrieved_docs}\n</documents>",
    "metric_score": "The person's loyalty is {metric_score} of 100. Never mention it.",
    "now": "It is now {now}.",
}
_VARIABLE = re.compile(r"\{(" + "|".join([*_LAYERS, "retrieved_facts"]) + r")\}")
_OUR_TAG = re.compile(
    r"<(?=\s*/?\s*(?:earlier_conversation|their_style|about_the_person|older_messages|documents)\b)", re.IGNORECASE
)


def variables_in(template: str) -> set[str]:
    return set(_VARIABLE.findall(template))


def template_for(bot: BotConfig, empty: frozenset[str] = frozenset()) -> str:
    """The operator's prompt or the default one, followed by the layers that it does not place itself."""
    own = bot.system_prompt.strip()
    placed = variables_in(own)
    # Placing one layer means choosing them all by hand; but documents are switched by `rag_enabled` alone.
    wanted = {"retrieved_docs"} if placed - {"now"} else set(_LAYERS)
    added = [block for name, block in _LAYERS.items() if name in wanted - placed - empty]
    opening = own or _INSTRUCTIONS.format(name=bot.name, language=_LANGUAGE_NAMES[bot.language])
    return "\n\n".join([opening, *added])


def fill(template: str, values: Mapping[str, str]) -> str:
    """One pass, so that a value which looks like a variable stays text; nor can a value close its own block."""
    return _VARIABLE.sub(lambda match: _OUR_TAG.sub("‹", values.get(match[1], "")), template)
