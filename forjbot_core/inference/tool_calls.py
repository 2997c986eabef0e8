"""Tool calls, whether the server parsed them or left them in the text."""

import ast
import json
import re
import uuid
from collections.abc import Collection
from typing import Any

from forjbot_core.inference.chat_types import ToolCall
from forjbot_core.inference.model_json import json_at
from forjbot_core.text import storable

_TAGGED = re.compile(
    r"<(tool_calls?|function_call)>.*?(?:</\1>|\Z)|<function=.*?(?:</function>|\Z)"
    r"|(?:\[TOOL_CALLS\]|<\|python_tag\|>).*",
    re.DOTALL,
)
_NAMED = re.compile(
    r"(?:<function=|\[TOOL_CALLS\])([\w-]+)(?:>|\[ARGS\])?\s*(.*?)(?=</function>|\[TOOL_|\Z)", re.DOTALL
)
_PARAMETER = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)
_JSON_CALL = re.compile(
    r"(?:```\w*\s*)?(?P<value>(?:\[\s*)?\{\s*\"(?:name|type|function|arguments|parameters|tool_calls)\")"
)
_FENCE_END = re.compile(r"\s*```")
_PYTHON_CALL = re.compile(r"^[ \t]*\[?(?P<call>\w+\(.*\))\]?[ \t]*$", re.MULTILINE)


def make_call(name: object, arguments: object, call_id: object = None) -> ToolCall | None:
    """None for a call that is cut short or malformed: acting on half of one would be worse."""
    if isinstance(arguments, str) and arguments.strip():
        try:
            arguments = json_at(arguments.strip(), 0)[0]
        except ValueError:
            return None
    elif arguments is not None and not isinstance(arguments, str):
        try:
            arguments = json_at(json.dumps(arguments), 0)[0]
        except (TypeError, ValueError):
            return None
    else:
        arguments = {}
    if not name or not isinstance(name, str) or not isinstance(arguments, dict):
        return None
    # Mistral accepts only ids of nine letters and digits.
    return ToolCall(storable(str(call_id or uuid.uuid4().hex[:9])), storable(name), arguments)


def split_text_calls(text: str, offered: Collection[str]) -> tuple[str, list[ToolCall]]:
    """The text without the calls written in it, and those of them that name an offered tool."""
    calls: list[ToolCall] = []

    def take_tagged(block: re.Match[str]) -> str:
        if text[block.start() - 1 : block.start()] == "`":
            return block[0]
        calls.extend(_named_calls(block[0]) or _split_json_calls(block[0], offered)[1])
        return ""

    def take_python(line: re.Match[str]) -> str:
        call = _python_call(line["call"]) if line["call"].partition("(")[0] in offered else None
        if call is None:
            return line[0]
        calls.append(call)
        return ""

    rest, bare = _split_json_calls(_TAGGED.sub(take_tagged, text), offered)
    calls.extend(bare)
    rest = _PYTHON_CALL.sub(take_python, rest)
    return rest.strip(), [call for call in calls if call.name in offered]


def first_possible_call(text: str, offered: Collection[str]) -> int:
    """Where a stream must pause, because what follows may turn out to be a call."""
    found = [_TAGGED.search(text)]
    if offered:
        names = "|".join(map(re.escape, offered))
        found += [_JSON_CALL.search(text), re.search(rf"^[ \t]*\[?(?:{names})\(", text, re.MULTILINE)]
    stop = min((match.start() for match in found if match), default=len(text))
    last_line = text.rpartition("\n")[2].lstrip()
    if any(name.startswith(last_line) for name in offered):
        return min(stop, len(text) - len(last_line))
    return stop


def _named_calls(block: str) -> list[ToolCall]:
    calls = []
    for name, body in _NAMED.findall(block):
        parameters = {key: _parameter_value(value.strip()) for key, value in _PARAMETER.findall(body)}
        calls.append(make_call(name, parameters or body))
    return [call for call in calls if call]


def _parameter_value(text: str) -> int | str:
    # Short numbers only: a phone number must stay text.
    return int(text) if re.fullmatch(r"-?[1-9][0-9]{0,5}|0", text) else text


def _split_json_calls(text: str, offered: Collection[str]) -> tuple[str, list[ToolCall]]:
    calls: list[ToolCall] = []
    position = 0
    while match := _JSON_CALL.search(text, position):
        try:
            value, end = json_at(text, match.start("value"))
        except ValueError:
            position = match.end()
            continue
        found = [call for call in _calls_in(value) if call.name in offered]
        if not found:
            position = end
            continue
        if match[0].startswith("```") and (fence := _FENCE_END.match(text, end)):
            end = fence.end()
        calls += found
        text, position = text[: match.start()] + text[end:], match.start()
    return text, calls


def _calls_in(value: Any) -> list[ToolCall]:
    if isinstance(value, list):
        return [call for item in value for call in _calls_in(item)]
    if not isinstance(value, dict):
        return []
    if isinstance(inner := value.get("tool_calls") or value.get("function"), dict | list):
        return _calls_in(inner)
    call = make_call(value.get("name") or inner, value.get("arguments", value.get("parameters")))
    return [call] if call else []


def _python_call(source: str) -> ToolCall | None:
    try:
        node = ast.parse(source, mode="eval").body
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name) or node.args:
            return None
        return make_call(node.func.id, {word.arg: ast.literal_eval(word.value) for word in node.keywords})
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
