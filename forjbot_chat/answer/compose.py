"""An ordinary message's answer: gather the layers, then ask the model or do without one."""

import time
from dataclasses import asdict
from functools import partial
from typing import Any

from forjbot_chat.answer.evidence import Shown, gather
from forjbot_chat.answer.findings import Findings, find, holdings_for
from forjbot_chat.answer.lookups import Lookups
from forjbot_chat.answer.outdated import outdated_replies
from forjbot_chat.answer.prompt import Material, build_prompt
from forjbot_chat.answer.question import language_to_reply_in, read_question
from forjbot_chat.answer.sources import sources_used
from forjbot_chat.answer.tool_loop import ModelRun, prompt_budget, run_model
from forjbot_chat.answer.without_model import answer_without_model
from forjbot_chat.answer.wording import small_talk
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.gaps.judging import is_gap
from forjbot_chat.gaps.wording import admits_ignorance
from forjbot_chat.handoff.commands import hand_over_if_asked
from forjbot_chat.tools import tools_of
from forjbot_chat.tools.base import ToolContext
from forjbot_core.errors import for_people
from forjbot_core.inference.chat import ChatClient, ChatError
from forjbot_core.models.bots import Language
from forjbot_core.providers import chat_model
from forjbot_core.search import SearchQuery
from memory.context import recall_memory
from memory.history import recent_messages
from memory.models import Message
from rag.retrieve import available_images
from rag.vocabulary import Holdings

_NO_MODEL = for_people("No chat model is configured, so the bot answers with the best passage.")
_MESSAGES_A_FOLLOW_UP_LOOKS_BACK = 8
_TOKENS_TRACED = 2000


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
    own_ids = {turn.external_id for turn in exchange.turns} - {""}
    taken_up = [message for message in history if message.external_id in own_ids]  # stored while the bot was paused
    history = [message for message in history if message.external_id not in own_ids]
    holdings = holdings_for(bot) if bot.rag_enabled else None
    question = None
    if holdings:
        is_first = exchange.person.start_payload_until is None
        question = read_question(bot, holdings, exchange.text, history, exchange.references, has_just_started=is_first)
    talk = question.small_talk if question else small_talk(exchange.text)
    language = language_to_reply_in(bot, question.wording if question else exchange.text, history)
    findings = find(bot, holdings, question, language) if holdings and question and question.needs_a_search else None
    clock.lap("documents")

    outcome = Outcome(degraded=list(findings.degraded) if findings else [])
    outcome.language = language if language in Language.values else bot.language
    outcome.trace = {"message": exchange.text, "milliseconds": clock.laps}
    run = None
    if model := _model_of(exchange, outcome):
        window = history[max(0, len(history) - bot.short_term_context_n) :]
        run = _ask_model(model, exchange, window, taken_up, holdings, findings, language, outcome, clock)
    evidence = run.prompt.evidence if run else gather(findings, _TOKENS_TRACED) if findings else []
    outcome.trace["search"] = _search_trace(findings, evidence)
    if not outcome.reply and not hand_over_if_asked(exchange, outcome):
        answer_without_model(exchange, talk, findings, outcome)
    if outcome.image_ids:  # a document may have gone while the model was writing
        outcome.image_ids = [image.pk for image in available_images(bot, outcome.image_ids)]
    outcome.unanswered = bool(findings) and not outcome.sources and not any(shown.matches for shown in evidence)
    outcome.unanswered = bool(run and run.unsupported) or is_gap(exchange, outcome)
    return outcome


def _model_of(exchange: Exchange, outcome: Outcome) -> ChatClient | None:
    try:
        model = chat_model(exchange.bot)
    except ChatError as error:
        outcome.degraded.append(str(error))
        return None
    outcome.degraded += [] if model else [_NO_MODEL]
    return model


def _ask_model(
    model: ChatClient,
    exchange: Exchange,
    window: list[Message],
    taken_up: list[Message],
    holdings: Holdings | None,
    findings: Findings | None,
    language: str,
    outcome: Outcome,
    clock: _Stopwatch,
) -> ModelRun:
    """Fill the outcome, and its trace, from the model's reply."""
    bot, query = exchange.bot, SearchQuery.build(exchange.text, exchange.bot.language)
    # Memory holds the person's words as typed, so it is not searched with the documents' spelling of them.
    query = findings.question.query if findings and findings.question.query == query else query
    shown = [message.pk for message in [*window, *taken_up] if message.pk]
    memory = recall_memory(exchange.person, query, exclude_ids=shown)
    outdated = outdated_replies(bot, [*window, *memory.message_rows])
    lookups = Lookups(exchange, holdings, language)
    tools = [*tools_of(bot), *lookups.tools()]
    lookups.allow(prompt_budget(model, tools) // 2)
    clock.lap("memory")
    has_documents = bool(findings and holdings and holdings.vocabulary)
    material = Material(exchange, window, memory, findings, language, has_documents, outdated)
    run = run_model(model, partial(build_prompt, material), tools, ToolContext(exchange, outcome))
    clock.lap("model")

    outcome.reply = run.text
    outcome.degraded += [*memory.degraded, *run.prompt.degraded, *run.degraded, *filter(None, [run.problem])]
    own_phrase = bot.do_not_know.strip()
    outcome.admits_ignorance = admits_ignorance(run.text) or bool(own_phrase and own_phrase in run.text)
    if run.text and not run.unsupported:
        said = run.text.replace(own_phrase, "") if own_phrase else run.text
        asked = f"{exchange.text}\n{findings.question.wording if findings else ''}"
        outcome.sources = sources_used(said, asked, [*lookups.shown, *run.prompt.evidence])
    assert outcome.trace
    outcome.trace |= {
        "model": model.endpoint.model,
        "model_error": "" if run.text else run.problem,
        "facts": {"standing": memory.standing_facts, "relevant": memory.relevant_facts},
        "recalled_messages": run.prompt.recalled,
        "prompt": run.prompt.messages,
        "tool_calls": run.tool_calls,
        "rejected": run.rejected,
        "tokens": asdict(run.usage),
    }
    return run


def _search_trace(findings: Findings | None, evidence: list[Shown]) -> dict[str, Any]:
    return {
        "searched": bool(findings),
        "query": "",
        "confident": any(shown.matches for shown in evidence),
        "passages": [shown.trace() for shown in evidence],
        **(findings.trace() if findings else {}),
    }
