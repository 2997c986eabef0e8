"""Everything memory has on one query, for a caller who builds their own prompt."""

from dataclasses import dataclass, field

from forjbot_core.models import EndUser
from forjbot_core.search import SearchQuery
from memory.context import message_line, recall_memory
from memory.language.words import one_line
from memory.models import Message, UserFact
from memory.recall.find import recall_messages


@dataclass(frozen=True)
class Briefing:
    messages: list[Message] = field(default_factory=list)  # best first
    facts: list[UserFact] = field(default_factory=list)
    summary: str = ""
    context: str = ""
    degraded: list[str] = field(default_factory=list)


def brief(person: EndUser, text: str, limit: int) -> Briefing:
    query = SearchQuery.build(text, person.bot.language)
    memory = recall_memory(person, query, message_limit=0)
    recalled = recall_messages(person, query, limit=limit)
    messages = [hit.row for hit in recalled.hits]
    # A model follows a conversation better in the order in which it happened.
    lines = [message_line(row, person.bot.zone) for row in sorted(messages, key=lambda row: (row.at, row.pk))]
    sections = {
        "Summary of earlier conversation": one_line(memory.summary),
        "Facts about the person": "\n".join(dict.fromkeys([*memory.relevant_facts, *memory.standing_facts])),
        "How the person writes": memory.style,
        "Past messages": "\n".join(lines),
    }
    return Briefing(
        messages=messages,
        facts=list(dict.fromkeys([*memory.relevant_fact_rows, *memory.standing_fact_rows])),
        summary=memory.summary,
        context="\n\n".join(f"{title}:\n{body}" for title, body in sections.items() if body),
        degraded=list(dict.fromkeys([*memory.degraded, *recalled.degraded])),
    )
