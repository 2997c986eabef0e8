"""What goes into and comes out of a chat model."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ChatEndpoint:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    timeout: float = 60.0  # for one whole call, retries included
    context_tokens: int = 8192
    max_output_tokens: int = 800


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt_tokens + other.prompt_tokens, self.completion_tokens + other.completion_tokens)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Completion:
    text: str  # without reasoning; may be empty
    tool_calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = Usage()
    truncated: bool = False
    tools_dropped: bool = False  # tools were given, but the server refuses them
    # What the server wants back in the next round: on the message, and on each call by its id.
    echo: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    call_echoes: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False, compare=False)

    def as_message(self, calls: Sequence[ToolCall] | None = None) -> dict[str, Any]:
        """The assistant's message to append for the next round, with these of its calls, or all of them."""
        requested = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                **self.call_echoes.get(call.id, {}),
            }
            for call in (self.tool_calls if calls is None else calls)
        ]
        message = {"role": "assistant", "content": self.text, **self.echo}
        if requested:
            # Gemini signs only the first of parallel calls, and looks for the signature on the first sent back.
            requested[0] = next(iter(self.call_echoes.values()), {}) | requested[0]
            message["tool_calls"] = requested
        return deepcopy(message)


class ChatError(Exception):
    """Names the cause and holds no secret.

    `transient` says that the same request may succeed later; `usage` is what the failed call still cost.
    """

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        transient: bool = False,
        retry_after: float | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient
        self.retry_after = retry_after
        self.usage = usage or Usage()
