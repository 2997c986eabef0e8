"""An ordinary message's answer: gather the layers, then ask the model or do without one."""

import time
from dataclasses import asdict

from forjbot_chat.answer.passages import Passage, Retrieved, retrieve
from forjbot_chat.answer.prompt import build_prompt
from forjbot_chat.answer.tool_loop import prompt_budget, run_model
from forjbot_chat.answer.without_model import answer_without_model
from forjbot_chat.answer.wording import content_stems, small_talk
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.gaps.judging import is_gap
from forjbot_chat.handoff.commands import hand_over_if_asked
from forjbot_chat.tools import tools_of
from forjbot_chat.tools.base import ToolContext
from forjbot_core.inference.chat import ChatClient, ChatError
from forjbot_core.providers import chat_model
from forjbot_core.search import SearchQuery
from memory.context import recall_memory
from memory.history import recent_messages
from memory.models import Message
from rag.retrieve import available_images

_NO_MODEL = "No chat model is configured, so the bot answers with the best passage."
_MESSAGES_A_FOLLOW_UP_LOOKS_BACK = 8
_SHARED_WORDS_OF_A_USED_PASSAGE = 2


class _Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        started, self._last = self._last, time.perf_counter()
        self.laps[name] = round((self._last - started) * 1000, 1)


def compose_answer(exchange: Exchange) -> Outcome:
    bot, clock = exchange.bot, _Stopwatch()
    history = exchange.rehearsed
    if history is None:
        history = recent_messages(exchange.person, max(bot.short_term_context_n, _MESSAGES_A_FOLLOW_UP_LOOKS_BACK))
    query = SearchQuery.build(exchange.text, bot.language)
    retrieved = retrieve(bot, query, [message.text for message in history if message.role == "user"])
    clock.lap("documents")

    outcome = Outcome(degraded=list(retrieved.degraded))
    outcome.trace = {"message": exchange.text, "search": retrieved.trace(), "milliseconds": clock.laps}
    try:
        model = chat_model(bot)
    except ChatError as error:
        outcome.degraded.append(str(error))
    else:
        if model:
            window = history[max(0, len(history) - bot.short_term_context_n) :]
            outcome.trace |= _ask_model(model, exchange, window, query, retrieved, outcome, clock)
        else:
            outcome.degraded.append(_NO_MODEL)
    if not outcome.reply and not hand_over_if_asked(exchange, outcome):
        answer_without_model(exchange, retrieved, outcome)
    if outcome.image_ids:  # a document may have gone while the model was writing
        outcome.image_ids = [image.pk for image in available_images(bot, outcome.image_ids)]
    outcome.unanswered = retrieved.searched and not outcome.sources and not small_talk(exchange.text)
    outcome.unanswered = is_gap(exchange, outcome)
    return outcome


def _ask_model(
    model: ChatClient,
    exchange: Exchange,
    window: list[Message],
    query: SearchQuery,
    retrieved: Retrieved,
    outcome: Outcome,
    clock: _Stopwatch,
) -> dict[str, object]:
    """Fill the outcome from the model's reply, and return the trace of it."""
    memory = recall_memory(exchange.person, query, exclude_ids=[message.pk for message in window])
    tools = tools_of(exchange.bot)
    prompt = build_prompt(exchange, window, memory, retrieved, prompt_budget(model, tools))
    clock.lap("memory")
    figures = [passage.image_id for passage in prompt.passages if passage.image_id]
    run = run_model(model, prompt.messages, tools, ToolContext(exchange, outcome, figures))
    clock.lap("model")

    outcome.reply = run.text
    outcome.degraded += [*memory.degraded, *prompt.degraded, *filter(None, [run.problem])]
    added = content_stems(run.text) - content_stems(exchange.text)
    outcome.sources = [
        passage.source()
        for passage in prompt.passages
        if run.text and ((retrieved.confident and passage.hit.relevant) or _draws_on(added, passage))
    ]
    return {
        "model": model.endpoint.model,
        "model_error": "" if run.text else run.problem,
        "facts": {"standing": memory.standing_facts, "relevant": memory.relevant_facts},
        "recalled_messages": memory.messages,
        "prompt": prompt.messages,
        "tool_calls": run.tool_calls,
        "tokens": asdict(run.usage),
    }


def _draws_on(added: set[str], passage: Passage) -> bool:
    """A weak match is cited only if the reply has words of it that the question did not supply."""
    return bool(added) and len(added & content_stems(passage.text)) >= _SHARED_WORDS_OF_A_USED_PASSAGE
