"""What one server and model accept, learnt from their refusals."""

import json
import re
import time
from dataclasses import dataclass, replace
from typing import Any

from forjbot_core.inference.chat_types import ChatEndpoint, ChatError

# A server can be restarted with other options, so what was learnt is tried afresh now and then.
REMEMBERED_SECONDS = 900
REASONING_TOKENS = 4096

# OpenRouter refuses tools with a 404, llama.cpp with a 500.
_REFUSAL_STATUSES = {400, 404, 422, 500, 501}
# These mention tools, but are about one request or one bad reply.
_NOT_A_REFUSAL = re.compile(r"context (length|size|window)|failed to call|pars(e|ing) tool")


@dataclass(frozen=True)
class Dialect:
    length_field: str = "max_tokens"
    temperature: bool = True
    tools: bool = True
    system_role: bool = True
    stream_options: bool = True
    json_mode: str = "json_schema"  # then "json_object", then ""
    reasoning_tokens: int = 0
    starts_reasoning: bool = False

    def phrase(self, wanted: dict[str, Any]) -> dict[str, Any]:
        """The request as this server takes it."""
        body = dict(wanted)
        body[self.length_field] = body.pop("max_tokens") + self.reasoning_tokens
        for name in ("temperature", "tools", "stream_options"):
            if not getattr(self, name):
                body.pop(name, None)
        if "response_format" in body and self.json_mode != "json_schema":
            schema = json.dumps(body.pop("response_format")["json_schema"]["schema"], ensure_ascii=False)
            body["messages"] = _with_instruction(body["messages"], f"Reply with JSON alone, in this schema: {schema}")
            if self.json_mode:
                body["response_format"] = {"type": self.json_mode}
        if not self.system_role:
            body["messages"] = _without_system_role(body["messages"])
        return body

    def after_refusal(self, error: ChatError, body: dict[str, Any]) -> "Dialect | None":
        """A dialect without what the error complains of; None if it is about something else."""
        said = str(error).lower()
        if error.status not in _REFUSAL_STATUSES or _NOT_A_REFUSAL.search(said):
            return None
        if "max_tokens" in body and re.search(r"max_completion_tokens|unsupported.{0,20}max_tokens", said):
            return replace(self, length_field="max_completion_tokens")
        if "temperature" in body and "temperature" in said:
            return replace(self, temperature=False)
        if "stream_options" in body and re.search(r"stream_options|include_usage", said):
            return replace(self, stream_options=False)
        if "response_format" in body and re.search(
            r"response.format|json.(schema|object|mode)|grammar|structured", said
        ):
            return replace(self, json_mode="json_object" if self.json_mode == "json_schema" else "")
        if "tools" in body and re.search(r"\btool|function.call", said):
            return replace(self, tools=False)
        if self.system_role and re.search(r"(system|developer) (role|message|instruction)|support 'system'", said):
            return replace(self, system_role=False)
        return None


_learnt: dict[tuple[str, str], tuple[float, Dialect]] = {}


def known_dialect(endpoint: ChatEndpoint) -> Dialect:
    expires, dialect = _learnt.get((endpoint.base_url, endpoint.model), (0.0, Dialect()))
    if time.monotonic() < expires:
        return dialect
    # Forgetting this one would stream a model's reasoning to someone again.
    return Dialect(starts_reasoning=dialect.starts_reasoning)


def remember_dialect(endpoint: ChatEndpoint, dialect: Dialect) -> None:
    if dialect != known_dialect(endpoint):
        _learnt[endpoint.base_url, endpoint.model] = (time.monotonic() + REMEMBERED_SECONDS, dialect)


def _with_instruction(messages: list[dict[str, Any]], instruction: str) -> list[dict[str, Any]]:
    if messages and messages[0]["role"] == "system" and isinstance(messages[0]["content"], str):
        return [{"role": "system", "content": f"{messages[0]['content']}\n\n{instruction}"}, *messages[1:]]
    return [{"role": "system", "content": instruction}, *messages]


def _without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    merged: list[dict[str, Any]] = []
    for original in messages:
        message = {**original, "role": "user"} if original["role"] == "system" else original
        pair = [*merged[-1:], message]
        # Templates without a system role also insist that the speakers alternate.
        if merged and all(item["role"] == "user" and isinstance(item["content"], str) for item in pair):
            merged[-1] = {"role": "user", "content": "\n\n".join(item["content"] for item in pair)}
        else:
            merged.append(message)
    return merged
