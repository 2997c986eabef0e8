from typing import Any

from forjbot_chat.tools.base import Tool, ToolContext
from memory.notes import save_note

_LONGEST_NOTE = 500


def _remember(context: ToolContext, arguments: dict[str, Any]) -> str:
    note, person = arguments.get("note"), context.exchange.person
    if not isinstance(note, str) or not note.strip() or len(note) > _LONGEST_NOTE:
        return f"Refused: note must be text of at most {_LONGEST_NOTE} characters."
    if not person.is_profiled:
        return "Not saved: no notes are kept in this chat."
    if all(turn.forwarded for turn in context.exchange.turns):
        return "Not saved: a forwarded message says nothing about the person."
    context.outcome.effects.append(lambda incoming: save_note(person, note, incoming[-1] if incoming else None))
    return "Saved."


MEMORY_HINT = Tool(
    name="memory_hint",
    description="Save a lasting note about the person. Only for what they said themselves or asked you to remember.",
    properties={"note": {"type": "string", "description": "One short sentence, in the person's language."}},
    required=["note"],
    call=_remember,
)
