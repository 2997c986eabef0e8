"""Hybrid search: BM25 on PostgreSQL's lexemes, fused with pgvector. docs/search.md describes it."""

from forjbot_core.search.hybrid import Hit, SearchResult, hybrid_search
from forjbot_core.search.indexing import index_rows
from forjbot_core.search.legs import LegScores, leg_scores
from forjbot_core.search.query import SearchQuery
from forjbot_core.search.rebuild import rebuild_index
from forjbot_core.search.searchable import Searchable, SearchableQuerySet
from forjbot_core.search.upkeep import embed_missing
from forjbot_core.search.vectors import missing_vectors

__all__ = [
    "Hit",
    "LegScores",
    "SearchQuery",
    "SearchResult",
    "Searchable",
    "SearchableQuerySet",
    "embed_missing",
    "hybrid_search",
    "index_rows",
    "leg_scores",
    "missing_vectors",
    "rebuild_index",
]
