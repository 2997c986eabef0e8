"""Calling the chat model: a bounded number of rounds for its tools, and one more if its amounts have no support."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from forjbot_chat.answer.prompt import Prompt
from forjbot_chat.answer.vetting import Outlet, Vetting
from forjbot_chat.models import UNSUPPORTED
from forjbot_chat.tools import TOOLS
from forjbot_chat.tools.adjust_metric import ADJUST_METRIC
from forjbot_chat.tools.base import Tool, ToolContext
from forjbot_core.database import release_connection
from forjbot_core.errors import for_people
from forjbot_core.inference.chat import ChatClient, ChatError, Completion, ToolCall, Usage
from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.usage import record_usage

_MOST_ROUNDS = 4
_MOST_ROUNDS_WITHOUT_A_LOOKUP = 2
_MOST_CALLS_A_ROUND = 8
_SMALLEST_PROMPT = 200

_TOOLS_DROPPED = for_people(
    "The chat model's server refuses tools, so the bot could not look again, save notes or call an operator."
)
_NOW_REPLY = "The person sees none of this, so do not mention it. Now answer their message itself."
_ASK_AGAIN = (
    "Your reply has {values}, which the documents and the conversation do not give. Write the reply again, in the same "
    "language and without mentioning this note. Copy each amount with its currency, and each code, exactly as given, "
    "or say that you do not know."
)


@dataclass
class ModelRun:
    prompt: Prompt
    text: str = ""
    problem: str = ""
    degraded: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    rejected: dict[str, Any] | None = None  # a first reply, with its unsupported values
    unsupported: list[str] = field(default_factory=list)  # those of `text`


def prompt_budget(model: ChatClient, tools: list[Tool]) -> int:
    """The tokens left for the prompt, after the reply and the tools."""
    for_tools = _size([tool.specification() for tool in tools]) if tools else 0
    return max(model.endpoint.context_tokens - model.endpoint.max_output_tokens - for_tools, _SMALLEST_PROMPT)


def run_model(model: ChatClient, build: Callable[[int], Prompt], tools: list[Tool], context: ToolContext) -> ModelRun:
    """`build` makes the prompt for a number of tokens. It is made again, smaller, when later rounds need its room."""
    talk = _Talk(model, build, tools, context)
    run = talk.run
    try:
        text = talk.until_text()
    except ChatError as error:
        text, run.problem = talk.outlet.draft if talk.outlet.sent else "", str(error)  # what was read stays the reply
    run.unsupported = talk.vetting.unsupported(talk.vetting.without_bookkeeping(text))
    if run.unsupported and not run.problem:
        run.rejected = {"reply": text, "unsupported": run.unsupported}
        text = talk.ask_again(text) or text
        run.unsupported = talk.vetting.unsupported(talk.vetting.without_bookkeeping(text))
    run.text = talk.outlet.finish(text) if text.strip() else ""
    if run.unsupported:
        run.degraded.append(UNSUPPORTED + ", ".join(run.unsupported))
    if not run.text.strip():
        run.text, run.problem = "", run.problem or for_people("The chat model gave no reply text.")
    return run


class _Talk:
    def __init__(self, model: ChatClient, build: Callable[[int], Prompt], tools: list[Tool], context: ToolContext):
        self._model, self._build, self._tools, self._context = model, build, tools, context
        self._budget = prompt_budget(model, tools)
        self._known = {tool.name for tool in (*TOOLS, *tools)}
        self._rounds: list[dict[str, Any]] = []
        self.run = ModelRun(build(self._budget))
        self.vetting = Vetting(self._known)
        self.outlet = Outlet(context.exchange.on_text, self.vetting)

    def until_text(self) -> str:
        idle_rounds, text = 0, ""
        for number in range(1, _MOST_ROUNDS + 1):
            may_call = number < _MOST_ROUNDS and idle_rounds < _MOST_ROUNDS_WITHOUT_A_LOOKUP
            if _size(self._rounds) > self._budget * 2 // 3:
                self._rounds, may_call = [], False  # their effects are kept; only a reply is still wanted
            completion = self._complete(self._tools if may_call else [])
            calls, text = completion.tool_calls[:_MOST_CALLS_A_ROUND], completion.text
            looks_up = may_call and any(tool.looks_up for call in calls if (tool := self._tool(call)))
            results = [self._call(call, may_look=may_call) for call in calls]
            if (text.strip() and not looks_up) or not calls or not may_call:
                self.run.problem = (
                    for_people("The reply was cut off at the model's output limit.") * completion.truncated
                )
                break
            idle_rounds += not looks_up
            results[-1] += f"\n\n{_NOW_REPLY} {self.run.prompt.reply_in}".rstrip()
            answers = [
                {"role": "tool", "tool_call_id": c.id, "content": r} for c, r in zip(calls, results, strict=True)
            ]
            self._rounds += [completion.as_message(calls), *answers]
        return text

    def ask_again(self, text: str) -> str:
        again = f"{_ASK_AGAIN.format(values=', '.join(self.run.unsupported))} {self.run.prompt.reply_in}".rstrip()
        self._rounds += [{"role": "assistant", "content": text}, {"role": "user", "content": again}]
        try:
            return self.vetting.without_bookkeeping(self._complete([]).text).strip()
        except ChatError as error:
            self.run.degraded.append(str(error))
            return ""

    def _complete(self, offered: list[Tool]) -> Completion:
        run = self.run
        if run.prompt.tokens + (needed := _size(self._rounds)) > self._budget and self._rounds:
            run.prompt = self._build(max(self._budget - needed, _SMALLEST_PROMPT))
        self._context.offered_image_ids.extend(one for shown in run.prompt.evidence for one in shown.image_ids)
        found = [message["content"] for message in self._rounds if message["role"] == "tool"]
        # A prompt that was made smaller still supports what the model read in the larger one.
        self.vetting.given = list(dict.fromkeys([*self.vetting.given, *run.prompt.texts, *found]))
        self.vetting.conversation = run.prompt.conversation
        self.vetting.only_money = not run.prompt.is_from_documents
        self.vetting.public = "\n".join([run.prompt.public, *found])
        release_connection()
        try:
            completion = self._model.complete(
                [*run.prompt.messages, *self._rounds],
                tools=[tool.specification() for tool in offered],
                on_text=self.outlet.start(),
                known_tools=self._known,
            )
        except ChatError as error:
            self._count(error.usage)
            raise
        self._count(completion.usage)
        run.degraded += [_TOOLS_DROPPED] if completion.tools_dropped else []
        return completion

    def _count(self, usage: Usage) -> None:
        if usage != Usage():
            self.run.usage += usage
            exchange = self._context.exchange
            record_usage(exchange.bot, "reply", usage, is_test=exchange.person.is_tester)

    def _tool(self, call: ToolCall) -> Tool | None:
        return next((tool for tool in self._tools if tool.name == call.name), None)

    def _call(self, call: ToolCall, *, may_look: bool) -> str:
        tool = self._tool(call)
        is_open = tool and (may_look or not tool.looks_up)
        self.vetting.moved_the_score |= call.name == ADJUST_METRIC.name
        result = tool.call(self._context, call.arguments) if tool and is_open else "Refused: there is no such tool."
        self.run.tool_calls.append({**asdict(call), "result": result})
        return result


def _size(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace('"', ""))
