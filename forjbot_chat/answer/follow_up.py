"""Searching for a question that leans on an earlier one: "and its warranty?" after "tell me about AB-1234"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from forjbot_chat.answer.wording import content_stems, small_talk
from forjbot_core.search import Hit, SearchQuery, SearchResult
from forjbot_core.search.codes import Code, find_codes
from forjbot_core.search.text import fold
from rag.models import Chunk

Search = Callable[[SearchQuery], SearchResult[Chunk]]

_PRONOUN = re.compile(
    r"\b(?:он|она|оно|они|н?(?:его|ее|ему|ей|их|им|ими)|нем|этот|эта|это|эти|этого|этой|эту|этом|там|подробнее"
    r"|it(?! (?:possible|ok|okay|true|take)\b)|its|they|them|their|this|these|those|that|he|she|his|her|more"
    r"|[dn]?el[ea]s?|[dn]?(?:ess[ea]s?|isso|este)|detalhes)\b"
)
_OPENS_WITH_AND = re.compile(r"\W*(?:а|и|and|what about|how about|e)\b")
_MOST_TERMS_WITH_A_PRONOUN = 4
_MOST_TERMS_OF_AN_ELLIPSIS = 2
_MESSAGES_BACK = 4
_LONGEST_SPACED_PREFIX = 2


@dataclass(frozen=True)
class _Topic:
    query: SearchQuery
    codes: list[Code]

    def is_subject_of(self, hit: Hit[Chunk]) -> bool:
        if self.codes:
            return bool({code.term for code in self.codes} & {code.term for code in _codes_in(hit)})
        return 2 * len(self.query.terms.keys() & content_stems(hit.row.search_text())) > len(self.query.terms)

    def has_rival_in(self, hit: Hit[Chunk]) -> bool:
        """The passage is about another product of the same range."""
        families = {code.family for code in self.codes}
        return any(code.family in families for code in _codes_in(hit)) and not self.is_subject_of(hit)


def search_in_context(
    query: SearchQuery, earlier: Sequence[str], search: Search
) -> tuple[SearchResult[Chunk], SearchQuery]:
    """The hits, and the query that found them. `earlier` holds the person's messages, oldest first."""
    alone = search(query)
    points_back = _points_back(query)
    may_follow_up = points_back or len(query.terms) <= _MOST_TERMS_OF_AN_ELLIPSIS
    topic = _topic(earlier) if may_follow_up and alone.hits and not product_codes(query) else None
    if topic is None:
        return alone, query
    about_a_rival = alone.confident and topic.has_rival_in(alone.hits[0])
    if alone.confident and topic.codes and not about_a_rival and not points_back:
        return alone, query

    text = f"{topic.query.subject} {query.subject}"
    joint_query = query.with_words(text) if query.terms else SearchQuery.build(text, query.language)
    on_topic = [hit for hit in search(joint_query).hits if topic.is_subject_of(hit)]
    answering = [hit for hit in on_topic if query.terms.keys() & content_stems(hit.row.search_text())]
    general = [hit for hit in alone.hits if not topic.has_rival_in(hit)]
    if answering:
        leading = answering
    elif alone.confident and not about_a_rival and (topic.codes or len(query.terms) > 1 or not points_back):
        leading = [hit for hit in general if hit.relevant]
    else:
        leading = on_topic if points_back or about_a_rival else []
    hits = {hit.row.pk: replace(hit, relevant=True) for hit in leading}
    for hit in (*on_topic, *general):
        hits.setdefault(hit.row.pk, replace(hit, relevant=False))
    return replace(alone, hits=list(hits.values()), confident=bool(leading)), joint_query


def product_codes(query: SearchQuery) -> list[Code]:
    """What is written as a code. "до 5000" and "for 20" are prose; "ab 1234" is not."""
    return [
        code
        for code in query.codes
        if code.family
        and code.digits >= 2
        and (code.founds_family or (len(code.prefix) <= _LONGEST_SPACED_PREFIX and content_stems(code.prefix)))
    ]


def _codes_in(hit: Hit[Chunk]) -> list[Code]:
    return find_codes(fold(hit.row.search_text()))


def _points_back(query: SearchQuery) -> bool:
    return len(query.terms) <= _MOST_TERMS_WITH_A_PRONOUN and bool(_PRONOUN.search(fold(query.subject).lower()))


def _topic(earlier: Sequence[str]) -> _Topic | None:
    """The latest product code, else the latest message that stands by itself."""
    standing_alone = None
    for text in [text for text in reversed(earlier) if not small_talk(text)][:_MESSAGES_BACK]:
        query = SearchQuery.build(text)
        if codes := product_codes(query):
            return _Topic(SearchQuery.build(" ".join(code.term.lstrip("#") for code in codes)), codes)
        if not query.terms or _points_back(query) or _OPENS_WITH_AND.match(query.subject.lower()):
            continue
        standing_alone = standing_alone or _Topic(query, [])
        if len(query.terms) > 1:  # a full question changes the subject; "how to pay?" does not
            break
    return standing_alone
