"""Reading a message before any search: its repaired words, its parts, its language and what came before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from forjbot_chat.answer.wording import SmallTalk, small_talk
from forjbot_chat.exchange import Reference
from forjbot_core.language.detection import language_of
from forjbot_core.models import BotConfig
from forjbot_core.search import SearchQuery
from forjbot_core.search.query import SENTENCE_END
from forjbot_core.search.repair import Repaired
from memory.models import Message, Role
from rag.vocabulary import Holdings

_MESSAGES_BACK = 3
_MOST_PARTS = 4
_LONGEST_CARRIED_REPLY = 800
_LONGEST_SPLIT = 400
_BETWEEN_PARTS = re.compile(
    rf"{SENTENCE_END.pattern}|[,;] | (?:и|или|а также|and|or|also|vs|e|ou|y) (?=\S{{2}}|\S \S)", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    repaired: Repaired
    query: SearchQuery
    parts: list[SearchQuery]  # empty unless it has several, each of which may ask its own thing
    earlier: list[SearchQuery]  # the person's last messages, oldest first
    told: SearchQuery | None  # the last reply
    pointed_at: SearchQuery | None  # what the message quotes or replies to
    small_talk: SmallTalk | None
    wording: str  # the person's own words, repaired. Those of `query` are the bot's when the person takes its offer

    @property
    def needs_a_search(self) -> bool:
        takes_an_offer = self.wording != self.repaired.text
        only_points = bool(self.pointed_at) and self.small_talk in (SmallTalk.AGREEMENT, SmallTalk.WORDLESS)
        return not self.small_talk or takes_an_offer or only_points


def read_question(
    bot: BotConfig,
    holdings: Holdings,
    text: str,
    history: Sequence[Message],
    references: Sequence[Reference] = (),
    *,
    has_just_started: bool = False,
) -> Question:
    def build(words: str) -> SearchQuery:
        return SearchQuery.build(words, bot.language)

    said = [one.text for one in history if one.role == Role.USER and not small_talk(one.text)][-_MESSAGES_BACK:]
    told = history[-1].text if history and history[-1].role != Role.USER else ""
    kind = small_talk(text)
    offer = _last_question(told) if kind == SmallTalk.AGREEMENT else ""
    current, *earlier = holdings.repair(bot, [build(one).text for one in (offer or text, *said)])
    if kind and not offer:
        current = Repaired(build(text).text)
    # What came with /start is the subject only until the person has one of their own.
    pointed = [one.text for one in references if one.kind != "start" or has_just_started or not said]
    pointed_at = " ".join(pointed).replace("_", " ")
    query = build(current.text)
    return Question(
        repaired=current,
        query=query,
        parts=_parts(query),
        earlier=[build(one.text) for one in earlier],
        told=build(told[:_LONGEST_CARRIED_REPLY]) if told else None,
        pointed_at=build(pointed_at) if pointed_at else None,
        small_talk=kind or small_talk(current.text),
        wording=text if offer else current.text,
    )


def language_to_reply_in(bot: BotConfig, text: str, history: Sequence[Message]) -> str:
    """A code or a product's name shows no language. Then the person's earlier messages do, or else the bot's."""
    texts = (text, *(one.text for one in reversed(history) if one.role == Role.USER))
    return next(filter(None, map(language_of, texts)), bot.language)


def _last_question(reply: str) -> str:
    questions = [sentence for sentence in re.split(rf"\n|{SENTENCE_END.pattern}", reply)[-2:] if "?" in sentence]
    return questions[-1] if questions else ""


def _parts(query: SearchQuery) -> list[SearchQuery]:
    """Of a long text, only whole sentences. Questions are kept before statements, and later before earlier."""
    between = _BETWEEN_PARTS if len(query.subject) <= _LONGEST_SPLIT else SENTENCE_END
    parts = [SearchQuery.build(piece, query.language) for piece in between.split(query.subject)]
    parts = [part for part in parts if part.has_subject]
    kept = sorted(parts, key=lambda part: "?" in part.text)[-_MOST_PARTS:]
    return [part for part in parts if part in kept] if len(parts) > 1 else []
