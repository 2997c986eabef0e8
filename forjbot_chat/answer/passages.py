"""The passages for a message: from the bot's documents, and from the projects linked to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from forjbot_chat.answer.follow_up import product_codes, search_in_context
from forjbot_chat.answer.wording import small_talk
from forjbot_chat.exchange import Source
from forjbot_core.models import BotConfig
from forjbot_core.search import Hit, SearchQuery, SearchResult
from knowledge.linked import search_linked
from knowledge.models import KnowledgeRecord
from rag.models import Chunk
from rag.retrieve import best_excerpt, figure_for, search_documents

_CANDIDATES = 10
_MOST_PASSAGES = 5
_MOST_RECORDS = 2
_FILLED_WITH_WEAK_UP_TO = 3


@dataclass(frozen=True)
class Passage:
    document: str
    page: int | None
    text: str
    excerpt: str  # of a table, only the rows that were asked about
    image_id: int | None
    hit: Hit[Any]

    def source(self) -> Source:
        return {"document": self.document, "page": self.page, "text": self.text}


@dataclass(frozen=True)
class Retrieved:
    searched: bool = False
    query: str = ""
    confident: bool = False
    passages: list[Passage] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)

    def trace(self) -> dict[str, Any]:
        passages = [
            {
                **passage.source(),
                "rows": getattr(passage.hit.row, "rows", ""),
                "score": passage.hit.score,
                "word_rank": passage.hit.word_rank,
                "vector_rank": passage.hit.vector_rank,
                "cosine": passage.hit.cosine,
                "relevant": passage.hit.relevant,
            }
            for passage in self.passages
        ]
        return {"searched": self.searched, "query": self.query, "confident": self.confident, "passages": passages}


def retrieve(bot: BotConfig, query: SearchQuery, earlier: Sequence[str]) -> Retrieved:
    """`earlier` holds the person's previous messages, oldest first."""
    if not bot.rag_enabled or small_talk(query.text):
        return Retrieved()
    found, resolved = search_in_context(query, earlier, partial(search_documents, bot, limit=_CANDIDATES))
    linked = search_linked(bot, query, limit=_MOST_RECORDS)
    from_documents = [_from_chunk(hit, resolved) for hit in _worth_showing(found, query)]
    from_projects = [_from_record(hit) for hit in linked.hits if linked.confident and hit.relevant]
    # The two searches' scores cannot be compared, but their cosines can. A person approved the record, so it wins ties.
    if from_projects and found.confident and _cosine(from_documents[0]) > _cosine(from_projects[0]):
        passages = [from_documents[0], *from_projects, *from_documents[1:]]
    else:
        passages = [*from_projects, *from_documents]
    confident = found.confident or bool(from_projects)
    return Retrieved(True, resolved.text, confident, passages[:_MOST_PASSAGES], [*found.degraded, *linked.degraded])


def _worth_showing(found: SearchResult[Chunk], query: SearchQuery) -> list[Hit[Chunk]]:
    """Real matches first. A model can often use a weak one too, but next to a code it would be a neighbour's price."""
    matches = [hit for hit in found.hits if found.confident and hit.relevant]
    weak = [] if product_codes(query) else [hit for hit in found.hits if hit not in matches]
    return [*matches, *weak][: max(min(len(matches), _MOST_PASSAGES), _FILLED_WITH_WEAK_UP_TO)]


def _cosine(passage: Passage) -> float:
    return passage.hit.cosine or 0.0


def _from_record(hit: Hit[KnowledgeRecord]) -> Passage:
    record = hit.row
    text = f"{record.title}\n{record.body}"  # "Yes, in three days" misleads without the question that it answers
    return Passage(record.title, None, text, text, None, hit)


def _from_chunk(hit: Hit[Chunk], query: SearchQuery) -> Passage:
    chunk, figure = hit.row, figure_for(hit.row)
    return Passage(
        chunk.document.name, chunk.page, chunk.text, best_excerpt(chunk, query), figure.pk if figure else None, hit
    )
