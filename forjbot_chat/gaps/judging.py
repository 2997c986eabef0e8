"""Whether a turn shows a gap in what the bot knows about the business."""

from forjbot_chat.answer.wording import content_stems, small_talk
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.gaps import wording
from forjbot_chat.handoff.wording import asks_for_an_operator

_SHARED_WORDS_OF_A_REMEMBERED_ANSWER = 2


def is_gap(exchange: Exchange, outcome: Outcome) -> bool:
    """Refines `outcome.unanswered`, which says only that documents were searched and none matched or was cited."""
    admits_ignorance = outcome.admits_ignorance
    if not (outcome.unanswered or admits_ignorance):
        return False
    text = own_words(exchange)
    if small_talk(text) or wording.is_not_about_the_business(text) or asks_for_an_operator(text):
        return False
    if not wording.asks_for_something(text):
        # "Garden pumps" is a question, but "Kazan" is more likely an answer: only the reply can tell.
        tells = wording.speaks_of_oneself(text) or wording.holds_a_contact(text)
        return admits_ignorance and wording.reads_like_a_search(text) and not tells
    return admits_ignorance or not _answered_without_documents(text, outcome, exchange.bot.system_prompt)


def own_words(exchange: Exchange) -> str:
    return "\n".join(turn.text for turn in exchange.turns if turn.text and not turn.forwarded)


def _answered_without_documents(question: str, outcome: Outcome, system_prompt: str) -> bool:
    """From the memory, or from what the operator wrote into the prompt, such as the opening hours."""
    trace = outcome.trace or {}
    facts = trace.get("facts", {})
    remembered = [system_prompt, *facts.get("relevant", []), *trace.get("recalled_messages", [])]
    if personal := wording.speaks_of_oneself(question):
        said_earlier = [message["content"] for message in trace.get("prompt", [])[:-1] if message["role"] == "user"]
        remembered += [*facts.get("standing", []), *said_earlier]
    from_memory = (content_stems(outcome.reply) - content_stems(question)) & content_stems("\n".join(remembered))
    return len(from_memory) >= (1 if personal else _SHARED_WORDS_OF_A_REMEMBERED_ANSWER)
