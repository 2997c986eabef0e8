"""Reads the rows worth ranking: which of them the caller's queryset allows, and their cosines with the query."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from forjbot_core.search import hnsw
from forjbot_core.search.bm25 import Ids, Scores, WordMatches
from forjbot_core.search.query import QueryVector
from forjbot_core.search.scope import Scope, run_sql, scope_column

SAMPLE_ROWS = 300
MAX_EF_SEARCH = 1000
WIDENING = 8

COSINES = np.dtype([("id", ">i8"), ("distance", ">f8")])
PACK = "string_agg(int8send(row_id) || float8send(distance), '')"
IN_SCOPE = "scope_id = %(scope_id)s AND kind = %(kind)s"
# Rows that lack a vector, and the scale of the model.
STATE = f"""
EXISTS (SELECT FROM search_entry WHERE {IN_SCOPE} AND vector_model < %(model)s)
    OR EXISTS (SELECT FROM search_entry WHERE {IN_SCOPE} AND vector_model > %(model)s),
(SELECT ARRAY[unrelated, related] FROM search_cosinescale WHERE model = %(model)s)
"""
DISTANCES = "SELECT row_id, vector <#> %(vector)s::halfvec AS distance FROM search_embedding"
COMPARABLE = "model = %(model)s AND vector_dims(vector) = %(dimensions)s"
EVERY_VECTOR = f"SELECT (SELECT {PACK} FROM ({DISTANCES} WHERE {IN_SCOPE} AND {COMPARABLE}) every), NULL, {STATE}"
# The scope is compared as an expression, so that the planner looks the rows up by id and does not scan the scope.
CHOSEN = f"""
{DISTANCES} WHERE row_id = ANY(%(ids)s::bigint[]) AND kind = %(kind)s AND scope_id + 0 = %(scope_id)s AND {COMPARABLE}
"""
CHOSEN_VECTORS = f"SELECT (SELECT {PACK} FROM ({CHOSEN}) chosen), NULL, {STATE}"
# Text hashes are as good as random, so the first by hash are a fair sample. The dimensions are checked after the limit:
# the planner takes that condition for a rare one, and would sort the whole scope.
SAMPLE = f"""
WITH search_embedding AS (
    SELECT * FROM search_embedding WHERE {IN_SCOPE} AND model = %(model)s ORDER BY text_hash LIMIT {SAMPLE_ROWS}
) SELECT {PACK} FROM ({DISTANCES} WHERE {COMPARABLE}) sample
"""
CHOSEN_WITH_A_SAMPLE = f"SELECT (SELECT {PACK} FROM ({CHOSEN}) chosen), ({SAMPLE}), {STATE}"
NEAREST_VECTORS = f"""
SELECT set_config('hnsw.ef_search', %(ef_search)s, true), set_config('hnsw.iterative_scan', 'relaxed_order', true);
SELECT (
    SELECT {PACK} FROM (
        (SELECT row_id, vector::halfvec(%(dimensions)s) <#> %(vector)s::halfvec AS distance FROM search_embedding
         WHERE {hnsw.SPACE} = %(space)s ORDER BY 2 LIMIT %(count)s)
        UNION ALL
        {CHOSEN}
    ) nearest
), ({SAMPLE}), {STATE}
"""


@dataclass(frozen=True)
class Cosines:
    ids: Ids
    values: Scores
    sample: Scores | None = None  # of the whole scope, when `ids` are only its nearest rows
    incomplete: bool = False
    scale: tuple[float, float] | None = None


NO_COSINES = Cosines(np.empty(0, np.int64), np.empty(0))


@dataclass(frozen=True)
class Candidates:
    ids: Ids  # ascending
    cosines: Cosines
    exhaustive: bool


def find_candidates(
    queryset: QuerySet[Any],
    scope: Scope,
    words: WordMatches,
    vector: QueryVector | None,
    count: int | None,
    *,
    unchecked: bool = False,
) -> Candidates:
    """All allowed rows of a small scope. Of a large one, those among the best `count` of either leg.

    With `unchecked`, the latter may include rows that the queryset hides.
    """
    allowed = _AllowedRows(queryset, scope)
    if count and words.row_count > hnsw.EXACT_SCAN_ROWS and (not vector or hnsw.has_hnsw(scope, vector.model)):
        for width in (count, count * WIDENING):
            by_words = _best(words.ids, words.scores, width)
            cosines = _read_cosines(NEAREST_VECTORS, scope, vector, by_words, width)
            ids = np.union1d(by_words, cosines.ids)
            if unchecked:
                return Candidates(ids, cosines, exhaustive=False)
            ids, by_vector = allowed.among(ids), _best(cosines.ids, cosines.values, width)
            # The queryset may hide most of a leg's best rows, as when a large document is switched off.
            if all(len(leg) < width or np.isin(leg, ids).sum() >= count / 2 for leg in (by_words, by_vector)):
                return Candidates(ids, cosines, exhaustive=False)
    ids = allowed.all()
    is_small_share = words.row_count > hnsw.EXACT_SCAN_ROWS and len(ids) * WIDENING < words.row_count
    return Candidates(ids, read_cosines(scope, vector, ids if is_small_share else None), exhaustive=True)


# Compiling a queryset takes longer than running it, so a caller gains by passing the same object again.
_compiled: "WeakKeyDictionary[QuerySet[Any], tuple[str, Any]]" = WeakKeyDictionary()


class _AllowedRows:
    def __init__(self, queryset: QuerySet[Any], scope: Scope) -> None:
        if (compiled := _compiled.get(queryset)) is None:
            keys = queryset.order_by().values_list("pk", scope_column(queryset.model))
            compiled = _compiled[queryset] = keys.query.get_compiler(connection=connection).as_sql()
        sql, params = compiled
        self.params = [*params, scope.id]
        self.sql = f"SELECT string_agg(int8send(id), '') FROM ({sql}) allowed(id, scope_id) WHERE scope_id = %s"

    def all(self) -> Ids:
        return self._read(self.sql, self.params)

    def among(self, ids: Ids) -> Ids:
        return self._read(f"{self.sql} AND id = ANY(%s::bigint[])", [*self.params, _array(ids)])

    @staticmethod
    def _read(sql: str, params: Any) -> Ids:
        return np.unique(np.frombuffer(run_sql(sql, params)[0][0] or b"", ">i8").astype(np.int64))


def read_cosines(scope: Scope, vector: QueryVector | None, ids: Ids | None = None, *, sample: bool = False) -> Cosines:
    """The cosines of every row of the scope that has a vector, or only of these rows."""
    if ids is None:
        return _read_cosines(EVERY_VECTOR, scope, vector, NO_COSINES.ids, 0)
    return _read_cosines(CHOSEN_WITH_A_SAMPLE if sample else CHOSEN_VECTORS, scope, vector, ids, 0)


def _read_cosines(sql: str, scope: Scope, vector: QueryVector | None, also: Ids, count: int) -> Cosines:
    if vector is None:
        return NO_COSINES
    params = {
        **scope.lookup,
        "model": vector.model,
        "vector": vector.literal,
        "dimensions": len(vector.values),
        "space": hnsw.space(scope, vector.model),
        "ids": _array(also),
        "count": count,
        "ef_search": str(min(count, MAX_EF_SEARCH)),
    }
    [(packed, sample, incomplete, scale)] = run_sql(sql, params)
    found = np.frombuffer(packed or b"", COSINES)
    ids, first = np.unique(found["id"].astype(np.int64), return_index=True)
    sampled = -np.frombuffer(sample, COSINES)["distance"].astype(float) if sample else None
    return Cosines(ids, -found["distance"][first].astype(float), sampled, incomplete, scale and tuple(scale))


def _best(ids: Ids, scores: Scores, count: int) -> Ids:
    return ids if len(ids) <= count else ids[np.argpartition(-scores, count)[:count]]


def _array(ids: Ids) -> str:
    return f"{{{','.join(map(str, ids.tolist()))}}}"
