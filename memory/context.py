"""What memory has to say about a person and their message, ready for a prompt."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from forjbot_core.models import EndUser
from forjbot_core.search import SearchQuery
from forjbot_core.search.scope import run_sql
from memory.facts.find import describe_fact, relevant_facts, standing_facts
from memory.language.words import one_line
from memory.models import Message, UserFact
from memory.recall import recall_messages
from memory.recall.timeline import VISIBLE
from memory.style import describe_style

LONGEST_LINE = 1200
# In SQL, since building this as a queryset takes longer than the rest of a recall.
_OVERVIEW = f"""
SELECT summary, style_counts::text,
    EXISTS (SELECT FROM memory_userfact WHERE user_id = %(person)s AND status = '{UserFact.Status.CURRENT}'),
    (SELECT true FROM memory_message WHERE {VISIBLE} ORDER BY at LIMIT 1)
FROM (SELECT) one LEFT JOIN memory_conversation ON user_id = %(person)s
"""


@dataclass
class MemoryContext:
    summary: str = ""
    style: str = ""
    standing_facts: list[str] = field(default_factory=list)
    relevant_facts: list[str] = field(default_factory=list)  # best first; may repeat standing ones
    messages: list[str] = field(default_factory=list)  # best first
    degraded: list[str] = field(default_factory=list)
    # The rows behind the lines, in the same order.
    standing_fact_rows: list[UserFact] = field(default_factory=list)
    relevant_fact_rows: list[UserFact] = field(default_factory=list)
    message_rows: list[Message] = field(default_factory=list)


def recall_memory(
    person: EndUser, query: SearchQuery, *, exclude_ids: Collection[int] = (), message_limit: int = 8
) -> MemoryContext:
    """`exclude_ids` are messages that the prompt already holds. With no facts or other messages, this is one query."""
    [(summary, style_counts, has_facts, has_messages)] = run_sql(
        _OVERVIEW, {"person": person.pk, "excluded": list(exclude_ids)}
    )
    context = MemoryContext(summary or "", describe_style(json.loads(style_counts or "{}")))
    if has_facts:
        _add_facts(context, person, query)
    if has_messages and message_limit > 0 and query.has_subject:
        found = recall_messages(person, query, limit=message_limit, exclude_ids=exclude_ids)
        context.message_rows = [hit.row for hit in found.hits]
        context.messages = [message_line(row, person.bot.zone) for row in context.message_rows]
        context.degraded = list(dict.fromkeys([*context.degraded, *found.degraded]))
    return context


def message_line(message: Message, zone: ZoneInfo) -> str:
    text = one_line(message.text)
    if len(text) > LONGEST_LINE:
        text = f"{text[:LONGEST_LINE]}…"
    return f"[{message.at.astimezone(zone):%Y-%m-%d %H:%M}] {message.byline}: {text}"


def _add_facts(context: MemoryContext, person: EndUser, query: SearchQuery) -> None:
    today = person.bot.today()
    relevant = relevant_facts(person, query)
    context.standing_fact_rows, context.relevant_fact_rows = standing_facts(person), relevant.facts
    context.standing_facts = [describe_fact(fact, today) for fact in context.standing_fact_rows]
    context.relevant_facts = [describe_fact(fact, today) for fact in relevant.facts]
    context.degraded += relevant.degraded
