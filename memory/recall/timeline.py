"""A person's messages in time order, as arrays and without their texts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forjbot_core.search.bm25 import Ids
from forjbot_core.search.scope import run_sql

REACH = 10  # how many messages away another one still counts as context
MOST_DATED = 1000
POSTGRES_EPOCH = datetime(2000, 1, 1, tzinfo=UTC).timestamp()

_ROW = np.dtype([("id", ">i8"), ("at", ">i8"), ("length", ">i4"), ("asks", "?"), ("by_person", "?")])
_QUESTION_WORDS = (
    "what|whats|which|who|whos|where|when|why|how|что|как|какой|какая|какие|кто|где|куда|когда|почему|сколько"
    "|qual|quais|quem|onde|quando|quanto|quanta|quantos|quantas|como|cadê|pq"
)
# People leave the mark off a short question.
_ASKS = rf"strpos(text, '?') > 0 OR octet_length(text) < 60 AND text ~* '^(\w+\W+)?({_QUESTION_WORDS})\M[^.!]*$'"
# Packed, since reading one value costs far less than reading hundreds of rows.
_PACK = rf"""
SELECT string_agg(
    int8send(id) || timestamptz_send(at) || int4send(length(text))
        || boolsend({_ASKS}) || boolsend(role = 'user'), ''
), string_agg(textsend(speaker), '\x00') FROM memory_message
"""
VISIBLE = "user_id = %(person)s AND NOT cleared AND NOT withheld AND id <> ALL(%(excluded)s::bigint[])"
_WHOLE = f"{_PACK} WHERE {VISIBLE}"
_STRETCHES = f"""{_PACK} WHERE id = ANY(ARRAY(
    SELECT near.id FROM memory_message seed, LATERAL (
        (SELECT id FROM memory_message WHERE {VISIBLE} AND (at, id) < (seed.at, seed.id)
         ORDER BY at DESC, id DESC LIMIT {REACH})
        UNION ALL
        (SELECT id FROM memory_message WHERE {VISIBLE} AND (at, id) >= (seed.at, seed.id)
         ORDER BY at, id LIMIT {REACH + 1})
    ) near WHERE seed.id = ANY(%(seeds)s::bigint[])
    UNION ALL
    SELECT dated.id FROM unnest(%(starts)s::float8[], %(ends)s::float8[]) span(starts, ends), LATERAL (
        SELECT id FROM memory_message WHERE {VISIBLE} AND at >= to_timestamp(starts) AND at < to_timestamp(ends)
        ORDER BY at LIMIT %(per_span)s
    ) dated
))"""
_YEARS = (
    "SELECT extract(year FROM min(at))::int, extract(year FROM max(at))::int FROM memory_message WHERE user_id = %s"
)


@dataclass(frozen=True)
class Timeline:
    ids: Ids
    seconds: NDArray[np.float64]  # Unix time
    lengths: NDArray[np.int64]
    asks: NDArray[np.bool_]
    by_person: NDArray[np.bool_]
    speakers: NDArray[np.int64]  # places in `names`
    names: list[str]

    def __len__(self) -> int:
        return len(self.ids)


def whole_timeline(person_id: int, excluded: Collection[int]) -> Timeline:
    return _read(_WHOLE, {"person": person_id, "excluded": list(excluded)})


def stretches(person_id: int, excluded: Collection[int], seeds: Ids, spans: Sequence[tuple[float, float]]) -> Timeline:
    """For a long history: the messages around the seeds, and those within the spans of Unix time."""
    params = {
        "person": person_id,
        "excluded": list(excluded),
        "seeds": seeds.tolist(),
        "starts": [start for start, _ in spans],
        "ends": [end for _, end in spans],
        "per_span": MOST_DATED // max(len(spans), 1),
    }
    return _read(_STRETCHES, params)


def first_and_last_year(person_id: int) -> tuple[int, int]:
    [(first, last)] = run_sql(_YEARS, [person_id])
    return first or 1, last or 0


def _read(sql: str, params: dict[str, Any]) -> Timeline:
    [(packed, packed_speakers)] = run_sql(sql, params)
    rows = np.frombuffer(packed or b"", _ROW)
    speakers = bytes(packed_speakers).split(b"\0") if len(rows) else []
    places = {name: place for place, name in enumerate(dict.fromkeys(speakers))}
    order = np.lexsort((rows["id"], rows["at"]))
    rows = rows[order]
    return Timeline(
        ids=rows["id"].astype(np.int64),
        seconds=rows["at"] / 1e6 + POSTGRES_EPOCH,
        lengths=rows["length"].astype(np.int64),
        asks=rows["asks"],
        by_person=rows["by_person"],
        speakers=np.fromiter(map(places.__getitem__, speakers), np.int64, len(speakers))[order],
        names=[name.decode() for name in places],
    )
