"""Fitting the layers and the recent messages into the model's context."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from forjbot_chat.answer.passages import Passage, Retrieved
from forjbot_chat.answer.template import fill, template_for, variables_in
from forjbot_chat.exchange import Exchange
from forjbot_core.inference.tokens import clip_to_tokens, estimate_tokens
from memory.context import MemoryContext
from memory.models import Message

_TOKENS_PER_MESSAGE = 6  # the chat format's own markers
_SMALLEST_USEFUL_PIECE = 40
_CLIPPED = " […]"
# The most that each layer takes of the room left. Recent messages get the rest, with all that the layers leave.
_SHARES = {"docs": 0.45, "facts": 0.1, "summary": 0.1, "style": 0.03, "recalled": 0.12}

_NOTHING_FOUND = "No document matches this message."
_WEAK_MATCHES = "No document clearly matches. Use the passages below only if they really answer the question."


@dataclass(frozen=True)
class Prompt:
    messages: list[dict[str, str]]
    passages: list[Passage]
    degraded: list[str]


def build_prompt(
    exchange: Exchange, history: Sequence[Message], memory: MemoryContext, retrieved: Retrieved, budget: int
) -> Prompt:
    bot, degraded = exchange.bot, []
    used = variables_in(template_for(bot))
    preface = clip_to_tokens(exchange.caller_instructions, budget // 5)
    question = _current_message(exchange)
    frame = estimate_tokens(template_for(bot) + preface + _WEAK_MATCHES) + 4 * _TOKENS_PER_MESSAGE + 20
    longest_question = max(budget - frame, budget // 2) // 2
    if estimate_tokens(question) > longest_question:
        question = _clip_middle(question, longest_question)
        degraded.append("The message was shortened to fit the model's context.")
    room = max(0, budget - frame - estimate_tokens(question))

    def share(layer: str) -> int:
        return int(room * _SHARES[layer])

    passage_texts = _fit(map(_describe, retrieved.passages), share("docs"))
    # A prompt that places both lists of facts holds the relevant ones twice.
    facts_room = share("facts") // (2 if {"user_facts", "retrieved_facts"} <= used else 1)
    facts = _fit(dict.fromkeys([*memory.relevant_facts, *memory.standing_facts]), facts_room)
    values = {
        "background_summary": clip_to_tokens(memory.summary, share("summary")),
        "style_profile": clip_to_tokens(memory.style, share("style")),
        "user_facts": _bullets(facts),
        "retrieved_facts": _bullets(facts[: len(memory.relevant_facts)]),
        "retrieved_messages": "\n".join(_fit(memory.messages, share("recalled"))),
        "retrieved_docs": _documents(retrieved, passage_texts),
        "metric_score": str(exchange.person.metric_score) if exchange.person.is_profiled else "",
        "now": f"{bot.now():%A, %Y-%m-%d %H:%M} ({bot.time_zone})",
    }
    template = template_for(bot, empty=frozenset(name for name, value in values.items() if not value))
    system = "\n\n".join(filter(None, [fill(template, values), preface]))
    room = budget - estimate_tokens(question) - 2 * _TOKENS_PER_MESSAGE
    if estimate_tokens(system) > room:
        system = clip_to_tokens(system, room)
        degraded.append("The system prompt does not fit the model's context, and was cut.")
    recent = _fit(map(_spoken, reversed(history)), room - estimate_tokens(system))
    messages = [{"role": "system", "content": system}]
    for message, text in reversed(list(zip(reversed(history), recent, strict=False))):
        messages.append({"role": "user" if message.role == "user" else "assistant", "content": text})
    messages.append({"role": "user", "content": question})
    return Prompt(messages, retrieved.passages[: len(passage_texts)], degraded)


def _fit(texts: Iterable[str], tokens: int) -> list[str]:
    """The leading texts that fit. None takes more than half of the room, unless it is the first."""
    fitted: list[str] = []
    longest = tokens // 2
    for text in texts:
        allowed = (min(tokens, longest) if fitted else tokens) - _TOKENS_PER_MESSAGE
        if estimate_tokens(text) > allowed:
            if allowed < _SMALLEST_USEFUL_PIECE:
                break
            text = clip_to_tokens(text, allowed - estimate_tokens(_CLIPPED)) + _CLIPPED
        fitted.append(text)
        tokens -= estimate_tokens(text) + _TOKENS_PER_MESSAGE
    return fitted


def _clip_middle(text: str, tokens: int) -> str:
    """People put their question before or after what they paste, so both ends are kept."""
    half = tokens // 2 - estimate_tokens(_CLIPPED)
    return f"{clip_to_tokens(text, half)}{_CLIPPED} {clip_to_tokens(text[::-1], half)[::-1]}"


def _labelled(text: str, speaker: str, forwarded: bool) -> str:
    label = " ".join(filter(None, [" ".join(speaker.split()), "(forwarded from someone else)" if forwarded else ""]))
    return f"{label}: {text}" if label else text


def _current_message(exchange: Exchange) -> str:
    return "\n".join(
        _labelled(turn.text, turn.author.display_name if turn.author else "", turn.forwarded)
        for turn in exchange.turns
        if turn.text
    )


def _spoken(message: Message) -> str:
    if message.role == "operator":
        return f"(a human operator wrote) {message.text}"
    return _labelled(message.text, message.speaker if message.author_id else "", message.forwarded)


def _describe(passage: Passage) -> str:
    page = f", page {passage.page}" if passage.page else ""
    figure = f", figure image_id={passage.image_id}" if passage.image_id else ""
    return f"[{' '.join(passage.document.split())}{page}{figure}]\n{passage.text}"


def _documents(retrieved: Retrieved, texts: list[str]) -> str:
    if not retrieved.searched:
        return ""
    if not texts:
        return _NOTHING_FOUND
    return "\n\n".join(texts if retrieved.confident else [_WEAK_MATCHES, *texts])


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
