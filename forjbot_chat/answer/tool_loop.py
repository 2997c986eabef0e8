"""Calling the chat model, with a bounded number of rounds for its tools."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from forjbot_chat.tools.base import Tool, ToolContext
from forjbot_core.database import release_connection
from forjbot_core.inference.chat import ChatClient, ChatError, ToolCall, Usage
from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.usage import record_usage

_MOST_ROUNDS = 3
_MOST_CALLS_A_ROUND = 8
_TOKENS_FOR_TOOL_ROUNDS = 250


@dataclass
class ModelRun:
    text: str = ""
    problem: str = ""
    usage: Usage = field(default_factory=Usage)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)


def prompt_budget(model: ChatClient, tools: list[Tool]) -> int:
    """The tokens left for the prompt, after the reply and the tools."""
    for_tools = _size([tool.specification() for tool in tools]) + _TOKENS_FOR_TOOL_ROUNDS if tools else 0
    return max(model.endpoint.context_tokens - model.endpoint.max_output_tokens - for_tools, 200)


def run_model(model: ChatClient, prompt: list[dict[str, str]], tools: list[Tool], context: ToolContext) -> ModelRun:
    run, exchange = ModelRun(), context.exchange
    tool_rounds: list[dict[str, Any]] = []
    streamed: list[str] = []

    def forward(piece: str) -> None:
        streamed.append(piece)
        if exchange.on_text:
            exchange.on_text(piece)

    for round_number in range(1, _MOST_ROUNDS + 1):
        if _size(tool_rounds) > _TOKENS_FOR_TOOL_ROUNDS:
            tool_rounds, tools = [], []  # their effects are kept; only a reply is still wanted
        offered = tools if round_number < _MOST_ROUNDS else []
        release_connection()
        try:
            completion = model.complete(
                [*prompt, *tool_rounds],
                tools=[tool.specification() for tool in offered],
                on_text=forward if exchange.on_text else None,
            )
        except ChatError as error:
            run.text, run.problem = "".join(streamed), str(error)  # what the caller has read stays the reply
            _count(run, context, error.usage)
            return run
        _count(run, context, completion.usage)
        calls = completion.tool_calls[:_MOST_CALLS_A_ROUND]
        results = [_call_tool(call, tools, context) for call in calls]
        run.tool_calls += [{**asdict(call), "result": result} for call, result in zip(calls, results, strict=True)]
        if completion.text.strip():
            run.text = completion.text
            run.problem = "The reply was cut off at the model's output limit." if completion.truncated else ""
            return run
        if not calls:
            break
        tool_rounds += _as_messages(calls, results)
    run.problem = "The chat model gave no reply text."
    return run


def _size(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace('"', ""))


def _count(run: ModelRun, context: ToolContext, usage: Usage) -> None:
    if usage != Usage():
        run.usage += usage
        record_usage(context.exchange.bot, "reply", usage)


def _call_tool(call: ToolCall, tools: list[Tool], context: ToolContext) -> str:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    return tool.call(context, call.arguments) if tool else "Refused: there is no such tool."


def _as_messages(calls: list[ToolCall], results: list[str]) -> list[dict[str, Any]]:
    requested = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
        }
        for call in calls
    ]
    answered = [
        {"role": "tool", "tool_call_id": call.id, "content": result}
        for call, result in zip(calls, results, strict=True)
    ]
    return [{"role": "assistant", "content": "", "tool_calls": requested}, *answered]
