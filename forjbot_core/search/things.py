"""Whether a word names what is asked about ("chainsaw"), or only the manner of asking ("cheapest").

A passage that lacks a word of the first kind does not answer the question. No list could hold them all, so a linear
classifier is fitted to the embedder's vectors of a few examples. A rare word leans towards being a thing.
"""

from collections.abc import Collection

import numpy as np

from forjbot_core.inference.embedder_types import Vectors
from forjbot_core.inference.embedding import Embedder, EmbedderUnavailable, get_embedder
from forjbot_core.language.examples import MANNER, THINGS
from forjbot_core.language.frequency import commonness

_RIDGE = 0.3
_USUAL_FREQUENCY = 4.0
_RAREST = 2.5
_WEIGHT_OF_RARITY = 0.4

_fitted: dict[str, tuple[Vectors, Vectors]] = {}


def thing_scores(words: Collection[str]) -> dict[str, float]:
    """Above zero for a thing. With no embedder, rarity alone decides."""
    rarity = {word: _WEIGHT_OF_RARITY * (_USUAL_FREQUENCY - max(commonness(word), _RAREST)) for word in words}
    if not words:
        return rarity
    try:
        embedder = get_embedder()
        centre, direction = _classifier(embedder)
        leanings = (embedder.embed(list(rarity), query=True) - centre) @ direction
    except EmbedderUnavailable:
        return rarity
    return {word: rarity[word] + float(leaning) for word, leaning in zip(rarity, leanings, strict=True)}


def _classifier(embedder: Embedder) -> tuple[Vectors, Vectors]:
    if embedder.model_id not in _fitted:
        vectors = embedder.embed([*THINGS, *MANNER], query=True)
        labels = np.array([1.0] * len(THINGS) + [-1.0] * len(MANNER))
        centre = (vectors[labels > 0].mean(axis=0) + vectors[labels < 0].mean(axis=0)) / 2
        products = (vectors - centre) @ (vectors - centre).T
        ridge = _RIDGE * products.diagonal().mean() * np.eye(len(labels))
        _fitted[embedder.model_id] = centre, (vectors - centre).T @ np.linalg.solve(products + ridge, labels)
    return _fitted[embedder.model_id]
