"""What every embedder offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

MAX_TOKENS = 512
# Far more than 512 tokens' worth; tokenising or sending the rest would be wasted.
MAX_CHARACTERS = 8000


class EmbedderUnavailable(Exception):
    """Its text is fit to show to a user."""


class EmbedderLoading(EmbedderUnavailable):
    """Worth waiting for."""


class Embedder(Protocol):
    @property
    def model_id(self) -> str:
        """Equal for two embedders only if their vectors may be compared. May raise EmbedderUnavailable."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """A row of length 1 for each text. May raise EmbedderUnavailable."""


def unit_rows(vectors: NDArray[np.floating]) -> Vectors:
    if not np.isfinite(vectors).all():
        raise EmbedderUnavailable("The embedder returned vectors that are not numbers")
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)
