"""Decides whether the best rows really match: ranks alone always give a winner."""

import numpy as np

from forjbot_core.search.bm25 import Ids, Scores
from forjbot_core.search.codes import Code
from forjbot_core.search.legs import LegScores
from forjbot_core.search.query import SearchQuery

JUDGED_ROWS = 3
CODE_DIGITS = 2


def named_codes(query: SearchQuery, legs: LegScores) -> list[Code]:
    """The query's product codes: what is written like one, or starts as the scope's own codes do."""
    return [
        code
        for code in query.codes
        if code.family and code.digits >= CODE_DIGITS and (code.evident or len(legs.matches.rows_with(code.family)))
    ]


def is_confident(query: SearchQuery, legs: LegScores, best: Ids) -> bool:
    """`best` holds positions in the arrays of `legs`, best first."""
    best = best[:JUDGED_ROWS]
    if not len(best) or not query.has_subject:
        return False
    if codes := named_codes(query, legs):
        return any(np.isin(legs.ids[best], legs.matches.rows_with(code.term)).any() for code in codes)
    coverage = _coverage(query, legs, legs.ids[best])
    unrelated, related = legs.cosine_scale or (0.0, 1.0)
    closeness = (legs.cosines[best] - unrelated) / max(related - unrelated, 1e-6)
    return bool(
        np.where(np.isnan(closeness), coverage >= 0.4, (closeness + coverage >= 0.9) | (closeness > 0.65)).any()
    )


def _coverage(query: SearchQuery, legs: LegScores, ids: Ids) -> Scores:
    weights = np.array([legs.matches.idf(term) + 1 for term in query.terms])
    held = np.array([np.isin(ids, legs.matches.rows_with(term)) for term in query.terms])
    return weights @ held / weights.sum()
