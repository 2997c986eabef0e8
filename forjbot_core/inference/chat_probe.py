"""Finds out what a chat model can do, by a real tool round."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from forjbot_core.inference.chat import ChatClient

_NAME = "get_code_word"
_TOOL = {
    "type": "function",
    "function": {
        "name": _NAME,
        "description": "Returns the code word of a day.",
        "parameters": {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]},
    },
}
_QUESTION = f"What is Monday's code word? Use the {_NAME} tool if you have it, then answer in one short sentence."


class Ability(Enum):
    CALLS_TOOLS = auto()
    IGNORES_TOOLS = auto()
    REFUSES_TOOLS = auto()
    SAYS_NOTHING = auto()


@dataclass(frozen=True)
class Probe:
    ability: Ability
    said: str


def probe_model(model: ChatClient) -> Probe:
    """Raises ChatError."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": _QUESTION}]
    called = refused = False
    # As in a turn, the last round offers nothing, so a model that keeps calling has to answer.
    for tools in ([_TOOL], [_TOOL], []):
        completion = model.complete(messages, tools=tools, known_tools=[_NAME])
        refused = refused or completion.tools_dropped
        if not completion.tool_calls:
            break
        called = True
        messages.append(completion.as_message())
        messages += [{"role": "tool", "tool_call_id": call.id, "content": "marigold"} for call in completion.tool_calls]
    if not completion.text:
        return Probe(Ability.SAYS_NOTHING, "")
    if refused:
        return Probe(Ability.REFUSES_TOOLS, completion.text)
    return Probe(Ability.CALLS_TOOLS if called else Ability.IGNORES_TOOLS, completion.text)
