"""Rewrites a conversation into the shapes that strict servers take. No text is lost."""

import json
from typing import Any

Message = dict[str, Any]

_OPENING = "(The conversation begins.)"
_GO_ON = "(Write your next message.)"


def with_instruction(messages: list[Message], instruction: str) -> list[Message]:
    if messages and messages[0]["role"] == "system":
        return [_joined(messages[0], {"content": instruction}), *messages[1:]]
    return [{"role": "system", "content": instruction}, *messages]


def without_prefill(messages: list[Message]) -> list[Message]:
    """llama.cpp would go on writing a trailing assistant message, and reports no error to learn that from."""
    if messages and messages[-1]["role"] == "assistant" and not messages[-1].get("tool_calls"):
        return [*messages, {"role": "user", "content": _GO_ON}]
    return messages


def without_system_role(messages: list[Message]) -> list[Message]:
    # Templates without a system role also insist that the speakers alternate.
    return alternating([_as_user(message) for message in messages])


def alternating(messages: list[Message]) -> list[Message]:
    """At most one system message, then the user and the assistant in turn."""
    turns: list[Message] = []
    for original in messages:
        begun = bool(turns) and turns[-1]["role"] != "system"
        message = _as_user(original) if begun else original
        if message["role"] == "assistant" and not begun:
            turns.append({"role": "user", "content": _OPENING})
        if turns and turns[-1]["role"] == message["role"] != "tool":
            turns[-1] = _joined(turns[-1], message)
        else:
            turns.append(message)
    return turns


def has_tool_rounds(messages: list[Message]) -> bool:
    return any(message["role"] == "tool" or message.get("tool_calls") for message in messages)


def with_tool_rounds_as_text(messages: list[Message]) -> list[Message]:
    """In prose, because a model imitates any call syntax that it is shown."""
    asked: dict[str, str] = {}
    told: list[Message] = []
    for message in messages:
        if message.get("tool_calls"):
            asked |= {call["id"]: _described(call["function"]) for call in message["tool_calls"]}
            if message.get("content"):
                told.append({"role": "assistant", "content": message["content"]})
        elif message["role"] == "tool":
            step = asked.get(message.get("tool_call_id", ""), "a step")
            heading = {"role": "user", "content": f"Not from the person. You ran {step}, and its result was:"}
            told.append(_joined(heading, {"content": message.get("content")}))
        else:
            told.append(message)
    return alternating(told)


def with_reasoning_content(messages: list[Message]) -> list[Message]:
    return [{"reasoning_content": "", **item} if item["role"] == "assistant" else item for item in messages]


def without_reasoning(messages: list[Message]) -> list[Message]:
    return [{key: value for key, value in item.items() if not key.startswith("reasoning")} for item in messages]


def _described(function: dict[str, Any]) -> str:
    try:
        details = "; ".join(f"{key}: {value}" for key, value in json.loads(function["arguments"]).items())
    except (KeyError, ValueError, TypeError, AttributeError):
        details = str(function.get("arguments") or "")
    return f"{function['name']} with {details}" if details else function["name"]


def _as_user(message: Message) -> Message:
    return {**message, "role": "user"} if message["role"] == "system" else message


def _joined(first: Message, second: Message) -> Message:
    contents = [content for message in (first, second) if (content := message.get("content"))]
    if all(isinstance(content, str) for content in contents):
        return {**first, **second, "content": "\n\n".join(contents)}
    parts = [[{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents]
    return {**first, **second, "content": [part for some in parts for part in some]}
