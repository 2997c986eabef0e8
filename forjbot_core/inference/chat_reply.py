"""Gathers one reply from a server's JSON, whole or in streamed pieces."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from forjbot_core.inference.chat_types import Completion, ToolCall, Usage
from forjbot_core.inference.model_json import is_json_object
from forjbot_core.inference.reasoning import has_reasoning_mark, strip_reasoning
from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.inference.tool_calls import first_possible_call, make_call, split_text_calls
from forjbot_core.text import storable

# The end of a stream so far, where it may be the beginning of a tag, a call or a surrogate pair.
_UNSETTLED_END = re.compile(r"[<\[{`◁].{0,40}\Z|\ufffd\Z", re.DOTALL)
_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_IMAGE = 800


class Reply:
    def __init__(self, offered: Collection[str], on_text: Callable[[str], None] | None, starts_reasoning: bool) -> None:
        self.content = ""
        self.shown = ""
        self.finish_reason = ""
        self.has_choice = False
        self._offered = offered
        self._on_text = on_text
        self._starts_reasoning = starts_reasoning
        self._reasoning = ""
        self._calls: dict[object, dict[str, Any]] = {}
        self._usage: dict[str, Any] = {}

    def add(self, payload: Any) -> None:
        """Takes a response or a chunk of one. Raises ValueError if it has another shape."""
        try:
            if isinstance(payload.get("usage"), dict):
                self._usage = payload["usage"]
            if not payload.get("choices"):
                return
            choice = payload["choices"][0]
            self.finish_reason = str(choice.get("finish_reason") or self.finish_reason)
            message = choice.get("delta") or choice.get("message") or {}
            self.has_choice = self.has_choice or "delta" in choice or bool(message)
            self.content += _text_of(message.get("content") or message.get("refusal"))
            self._reasoning += str(message.get("reasoning_content") or message.get("reasoning") or "")
            for piece in message.get("tool_calls") or []:
                self._add_call(piece, streamed="delta" in choice)
        except (AttributeError, KeyError, IndexError, TypeError) as error:
            raise ValueError("not a chat completion") from error

    def _add_call(self, piece: dict[str, Any], streamed: bool) -> None:
        function = piece.get("function") or {}
        key = piece.get("index") if streamed else None
        if function.get("name") and key in self._calls and piece.get("id") != self._calls[key]["id"]:
            self._calls[object()] = self._calls.pop(key)  # some servers number every call 0, or not at all
        call = self._calls.setdefault(key if streamed else object(), {"id": None, "name": "", "arguments": ""})
        call["id"] = piece.get("id") or call["id"]
        call["name"] = function.get("name") or call["name"]
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def show_settled_text(self) -> None:
        if self._starts_reasoning and not has_reasoning_mark(self.content):
            return
        text = strip_reasoning(storable(self.content))
        text = text[: first_possible_call(text, self._offered)]
        unsettled = _UNSETTLED_END.search(text, max(0, len(text) - 41))
        self.show(text[: unsettled.start()].rstrip() if unsettled else text.rstrip())

    def show(self, text: str) -> None:
        if self._on_text is None or self.shown.startswith(text):
            return
        # It differs only when an unopened </think> reveals that what went out was not the answer.
        new = text[len(self.shown) :] if text.startswith(self.shown) else "\n\n" + text
        self.shown = text
        self._on_text(new)

    @property
    def reasoned(self) -> bool:
        details = self._usage.get("completion_tokens_details")
        hidden = isinstance(details, dict) and details.get("reasoning_tokens")
        return bool(self._reasoning or hidden or has_reasoning_mark(self.content))

    def completion(self, request: dict[str, Any]) -> Completion:
        text = storable(self.content).strip()
        truncated = self.finish_reason == "length"
        if self._starts_reasoning and truncated and not has_reasoning_mark(text):
            text = ""
        calls = [call for raw in self._calls.values() if (call := make_call(raw["name"], raw["arguments"], raw["id"]))]
        written: list[ToolCall] = []
        # Tags inside the strings of a JSON answer are data.
        if self._offered or not is_json_object(text):
            text, written = split_text_calls(strip_reasoning(text), self._offered)
        return Completion(text, calls or written, self._count(request), truncated)

    def _count(self, request: dict[str, Any]) -> Usage:
        output = self.content + self._reasoning + "".join(call["arguments"] for call in self._calls.values())
        return Usage(
            _reported(self._usage.get("prompt_tokens")) or _estimate_prompt(request),
            _reported(self._usage.get("completion_tokens")) or estimate_tokens(output),
        )


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") in {"text", "output_text"})
    return content or ""


def _reported(count: object) -> int:
    return count if isinstance(count, int) and 0 < count < 100_000_000 else 0


def _estimate_prompt(request: dict[str, Any]) -> int:
    total = estimate_tokens(json.dumps(request["tools"], ensure_ascii=False)) if "tools" in request else 0
    for message in request["messages"]:
        content = message.get("content")
        images = sum(part.get("type") == "image_url" for part in content) if isinstance(content, list) else 0
        total += _TOKENS_PER_MESSAGE + estimate_tokens(_text_of(content)) + images * _TOKENS_PER_IMAGE
    return total
