"""Reads tool calls, whether the server parsed them or left them in the text."""

import ast
import json
import re
import uuid
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from forjbot_core.inference.chat_types import ToolCall
from forjbot_core.inference.model_json import json_at
from forjbot_core.text import storable

NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")
_CALL_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, "id", "type", "index"}

# What servers' templates put between a tool's name and its arguments.
_BEFORE_ARGUMENTS = r"""(?:["']?>|\[ARGS\]|<[|｜][^<>]*>|```json|json|:\d*|\s)*"""
_PARAMETERS = re.compile(r"(?:\s*<parameter[= ][^<>]*>.*?</parameter>)+(?=\s*</(?:function|invoke)>)", re.DOTALL)
_PARAMETER = re.compile(r"""<parameter(?:=| name=["'])(\w+)[^<>]*>(.*?)</parameter>""", re.DOTALL)
# A quote ends a string only before punctuation, so an unescaped apostrophe does not derail the count.
_TOKEN = re.compile(
    r"""(?P<string>(?<=[\[{(,:=])\s*(?P<quote>["'])(?:\\.|.)*?(?:(?P=quote)(?=\s*[,:\]})]|\s+["'`<]|\n|</)|\Z))"""
    r"|(?P<open>[\[{(])|(?P<close>[\]})])|(?P<abandoned>```|</|\n\n(?=\w))",
    re.DOTALL,
)
_UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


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


def bracket_end(text: str, start: int) -> tuple[int, bool]:
    """Where the bracket at `start` ends, and whether it was closed and not just abandoned."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token["abandoned"]:
            return token.start(), False
        depth += bool(token["open"]) - bool(token["close"])
        if not depth:
            return token.end(), True
    return len(text), False


def read_calls(syntax: str, names: Collection[str]) -> list[ToolCall]:
    """The well-formed calls in a stretch of tool syntax."""
    name = "|".join(map(re.escape, names)) or "(?!)"
    opening = re.compile(rf"\{{|\b(?P<name>{name})\b{_BEFORE_ARGUMENTS}")
    calls: list[ToolCall | None] = []
    position = 0
    while found := opening.search(syntax, position):
        start = position = found.end() if found["name"] else found.start()
        if syntax.startswith(("{", "("), start):
            position = bracket_end(syntax, start)[0]
            value = _literal(syntax[start:position])
            if value is not None:
                calls += [make_call(found["name"], value)] if found["name"] else _calls_in(value)
        elif tagged := _PARAMETERS.match(syntax, start):
            position = tagged.end()
            arguments = {key: _parameter_value(value.strip()) for key, value in _PARAMETER.findall(tagged[0])}
            calls.append(make_call(found["name"], arguments))
        elif syntax.startswith(("</function>", "</invoke>"), start):
            calls.append(make_call(found["name"], {}))
    return [call for call in calls if call]


def _parameter_value(text: str) -> int | str:
    # Short numbers only: a phone number must stay text.
    return int(text) if re.fullmatch(r"-?[1-9][0-9]{0,5}|0", text) else text


def _calls_in(value: Any) -> list[ToolCall | None]:
    if isinstance(value, list):
        return [call for item in value for call in _calls_in(item)]
    if not isinstance(value, dict):
        return []
    for key in ("tool_calls", "tool_call", "function_call", "function"):
        if isinstance(value.get(key), dict | list):
            return _calls_in(value[key])
    if not value.keys() <= _CALL_KEYS:
        # {"save_lead": {...}} is a call; a tool's definition, or a made-up result, is not.
        return [make_call(name, inner) for name, inner in value.items() if len(value) == 1 and isinstance(inner, dict)]
    name, arguments = (next((value[key] for key in keys if key in value), None) for keys in (NAME_KEYS, ARGUMENT_KEYS))
    return [make_call(name.removeprefix("functions.") if isinstance(name, str) else None, arguments)]


class _JsonConstants(ast.NodeTransformer):
    """Models mix Python's quotes with JSON's constants."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        constants = {"true": True, "false": False, "null": None}
        return ast.Constant(constants[node.id]) if node.id in constants else node


def _literal(source: str) -> Any:
    """A JSON or Python object, or the keyword arguments in round brackets. None if it is malformed."""
    with suppress(ValueError):
        return json_at(source, 0)[0]
    with suppress(*_UNREADABLE):
        call = _JsonConstants().visit(ast.parse(f"f{source}" if source[0] == "(" else f"f({source})", mode="eval")).body
        if not isinstance(call, ast.Call):
            return None
        if not call.args:
            return {word.arg: ast.literal_eval(word.value) for word in call.keywords}
        if len(call.args) == 1 and not call.keywords and isinstance(call.args[0], ast.Dict):
            return ast.literal_eval(call.args[0])
    return None
