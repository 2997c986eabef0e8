"""The base class of everything that can be searched."""

from typing import ClassVar, TypeVar

from django.db import models

from forjbot_core.search.hybrid import SearchResult, hybrid_search
from forjbot_core.search.query import SearchQuery

Row = TypeVar("Row", bound=models.Model)


class SearchableQuerySet(models.QuerySet[Row]):
    def search(self, scope_id: int, query: SearchQuery, *, limit: int, fusion: str = "score") -> SearchResult[Row]:
        return hybrid_search(self, scope_id, query, limit=limit, fusion=fusion)


class Searchable(models.Model):
    """Adds no column. A subclass has an integer primary key, and its writes call `index_rows`."""

    # The foreign key to the rows' owner. Neither statistics nor results cross it.
    scope_field: ClassVar[str]

    objects = SearchableQuerySet.as_manager()

    class Meta:
        abstract = True

    def search_text(self) -> str:
        raise NotImplementedError

    def embedding_text(self) -> str:
        return self.search_text()
