"""Replies and errors in OpenAI's shapes."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpRequest, JsonResponse
from ninja.errors import HttpError

from forjbot_chat.api import describe_reply
from forjbot_chat.channels.endpoints import as_http_error
from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig

_CODES = {401: "invalid_api_key", 404: "model_not_found", 413: "string_above_max_length", 429: "rate_limit_exceeded"}


def problem(error: HttpError) -> JsonResponse:
    response = JsonResponse(_error_body(error), status=error.status_code)
    if error.status_code == 429:
        response["x-should-retry"] = "false"  # the limits are daily
    return response


def model_card(bot: BotConfig) -> dict[str, Any]:
    return {"id": bot.slug, "object": "model", "created": int(bot.created_at.timestamp()), "owned_by": "forjbot"}


def completion(request: HttpRequest, turn: Turn) -> dict[str, Any]:
    text, extras = _text_and_extras(request, turn)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return _envelope(turn.bot, "chat.completion") | {"choices": [choice], "usage": _usage(turn), **extras}


def events(request: HttpRequest, bot: BotConfig, source: Iterable[str | Turn], *, with_usage: bool) -> Iterator[str]:
    envelope, streamed = _envelope(bot, "chat.completion.chunk"), ""

    def chunk(delta: dict[str, str], finish_reason: str | None = None, **extras: Any) -> str:
        return _event(envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}], **extras})

    yield chunk({"role": "assistant", "content": ""})
    try:
        for item in source:
            if isinstance(item, str):
                streamed += item
                yield chunk({"content": item})
                continue
            text, extras = _text_and_extras(request, item)
            if text.startswith(streamed) and (rest := text[len(streamed) :]):  # no model wrote it
                yield chunk({"content": rest})
            yield chunk({}, "stop", **extras)
            if with_usage:
                yield _event(envelope | {"choices": [], "usage": _usage(item)})
    except Exception as error:
        yield _event(_error_body(as_http_error(error)))
    yield "data: [DONE]\n\n"


def _envelope(bot: BotConfig, kind: str) -> dict[str, Any]:
    return {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": kind, "created": int(time.time()), "model": bot.slug}


def _text_and_extras(request: HttpRequest, turn: Turn) -> tuple[str, dict[str, Any]]:
    extras = describe_reply(request, turn).model_dump(mode="json")
    return extras.pop("reply"), extras


def _usage(turn: Turn) -> dict[str, int]:
    tokens = (turn.trace or {}).get("tokens", {})
    counts = {name: tokens.get(name, 0) for name in ("prompt_tokens", "completion_tokens")}
    return counts | {"total_tokens": sum(counts.values())}


def _error_body(error: HttpError) -> dict[str, Any]:
    status = error.status_code
    kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    described = {"message": str(error), "type": kind, "param": None, "code": _CODES.get(status)}
    return {"error": described, "detail": str(error)}


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
