"""The passages for a message: from the bot's documents, and from the projects linked to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from forjbot_chat.answer.follow_up import product_codes, search_in_context
from forjbot_chat.answer.wording import small_talk
from forjbot_chat.exchange import Source
from forjbot_core.models import BotConfig
from forjbot_core.search import Hit, SearchQuery
from rag.models import Chunk
from rag.retrieve import best_excerpt, figure_for, search_documents

_CANDIDATES = 10
_MOST_PASSAGES = 5
_MOST_WEAK_PASSAGES = 3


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
                "score": passage.hit.score,
                "word_rank": passage.hit.word_rank,
                "vector_rank": passage.hit.vector_rank,
                "cosine": passage.hit.cosine,
            }
            for passage in self.passages
        ]
        return {"searched": self.searched, "query": self.query, "confident": self.confident, "passages": passages}


def retrieve(bot: BotConfig, query: SearchQuery, earlier: Sequence[str]) -> Retrieved:
    """`earlier` holds the person's previous messages, oldest first."""
    if not bot.rag_enabled or small_talk(query.text):
        return Retrieved()
    found, resolved = search_in_context(query, earlier, partial(search_documents, bot, limit=_CANDIDATES))
    if found.confident:
        hits = found.hits[:_MOST_PASSAGES]
    else:
        # A model can often use a weak match. For a code that no document has, it would be a neighbour's price.
        hits = [] if product_codes(query) else found.hits[:_MOST_WEAK_PASSAGES]
    passages = [_from_chunk(hit, resolved) for hit in hits]
    return Retrieved(True, resolved.text, found.confident, passages, found.degraded)


def _from_chunk(hit: Hit[Chunk], query: SearchQuery) -> Passage:
    chunk, figure = hit.row, figure_for(hit.row)
    return Passage(
        chunk.document.name, chunk.page, chunk.text, best_excerpt(chunk, query), figure.pk if figure else None, hit
    )
