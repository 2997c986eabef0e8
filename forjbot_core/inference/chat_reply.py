"""Gathers one reply from a server's JSON, whole or in streamed pieces."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from forjbot_core.inference.chat_dialect import Dialect
from forjbot_core.inference.chat_echo import gather_echo
from forjbot_core.inference.chat_types import Completion, Usage
from forjbot_core.inference.model_json import is_json_object
from forjbot_core.inference.reasoning import has_reasoning_mark, strip_reasoning, without_marks
from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.inference.tool_calls import make_call
from forjbot_core.inference.tool_syntax import settled_text, split_text_calls
from forjbot_core.text import storable, storable_json

# The end of a stream so far, where it may be the beginning of a reasoning tag or a surrogate pair.
_UNSETTLED_END = re.compile(r"[<\[◁].{0,40}\Z|\ufffd\Z", re.DOTALL)
# Reasoning that takes this share of the limit may leave too little for the answer.
_HEAVY_REASONING = 0.25
_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_IMAGE = 800


class Reply:
    def __init__(
        self,
        request: dict[str, Any],
        dialect: Dialect,
        on_text: Callable[[str], None] | None,
        known_tools: Collection[str] = (),
    ) -> None:
        self.content = ""
        self.shown = ""
        self.finish_reason = ""
        self.has_choice = False
        self._request = request
        self._dialect = dialect
        self._on_text = on_text
        self._offered = {tool["function"]["name"] for tool in request.get("tools", [])}
        self._tool_names = {*self._offered, *known_tools}
        self._echo: dict[str, Any] = {}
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
            self.has_choice = self.has_choice or "delta" in choice or bool(message) or self.finish_reason == "length"
            self.content += _text_of(message.get("content") or message.get("refusal"))
            self._reasoning += str(message.get("reasoning_content") or message.get("reasoning") or "")
            gather_echo(self._echo, message, streamed="delta" in choice)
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
        if extra := piece.get("extra_content"):
            call["echo"] = {"extra_content": extra}
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def show_settled_text(self) -> None:
        if self._on_text is None or (self._dialect.starts_reasoning and not has_reasoning_mark(self.content)):
            return
        if self._dialect.reasoning_tokens is None and not self.shown and self._reasoned_heavily():
            return  # it may be cut off, and can be asked for again only while none of it is shown
        text = strip_reasoning(storable(self.content))
        unsettled = _UNSETTLED_END.search(text, max(0, len(text) - 41))
        self.show(settled_text(text[: unsettled.start()] if unsettled else text, self._tool_names))

    def show(self, text: str) -> None:
        if self._on_text is None or self.shown.startswith(text):
            return
        # It differs only when an unopened </think> reveals that what went out was not the answer.
        new = text[len(self.shown) :] if text.startswith(self.shown) else "\n\n" + text
        self.shown = text
        self._on_text(new)

    @property
    def needs_room_to_reason(self) -> bool:
        if self.finish_reason != "length":
            return self._reasoned_heavily()
        return self._reasoning_tokens() > 0 or not (without_marks(self.content) or self._calls)

    def _reasoned_heavily(self) -> bool:
        return self._reasoning_tokens() > self._request["max_tokens"] * _HEAVY_REASONING

    def _reasoning_tokens(self) -> int:
        details = self._usage.get("completion_tokens_details")
        itemised = _reported(details.get("reasoning_tokens")) if isinstance(details, dict) else 0
        written = estimate_tokens(self._reasoning) if self._reasoning.strip() else 0
        if has_reasoning_mark(self.content):
            written += estimate_tokens(without_marks(self.content)) - estimate_tokens(strip_reasoning(self.content))
        elif self._dialect.starts_reasoning and self.finish_reason == "length":
            written += estimate_tokens(self.content)
        return max(itemised, written, self._hidden_tokens())

    def _hidden_tokens(self) -> int:
        """Gemini counts its reasoning in the total alone."""
        total, prompt, output = (
            _reported(self._usage.get(f"{kind}_tokens")) for kind in ("total", "prompt", "completion")
        )
        return max(total - prompt - output, 0) if prompt else 0

    def completion(self) -> Completion:
        text = storable(self.content).strip()
        truncated = self.finish_reason == "length"
        if self._dialect.starts_reasoning and truncated and not has_reasoning_mark(text):
            text = ""
        made = [(make_call(raw["name"], raw["arguments"], raw["id"]), raw.get("echo")) for raw in self._calls.values()]
        calls = [call for call, _ in made if call]
        if "response_format" not in self._request:
            text, written = split_text_calls(strip_reasoning(text), self._tool_names)
            calls = calls or [call for call in written if call.name in self._offered]
        elif not is_json_object(text):  # tags inside the strings of a JSON answer are data
            text = strip_reasoning(text)
        return Completion(
            text,
            calls,
            self._count(),
            truncated,
            tools_dropped=bool(self._offered) and not self._dialect.tools,
            echo=storable_json(self._echo),
            call_echoes={call.id: echo for call, echo in made if call and echo},
        )

    def _count(self) -> Usage:
        output = self.content + self._reasoning + "".join(call["arguments"] for call in self._calls.values())
        return Usage(
            _reported(self._usage.get("prompt_tokens")) or _estimate_prompt(self._request),
            _reported(self._usage.get("completion_tokens")) + self._hidden_tokens() or estimate_tokens(output),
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
