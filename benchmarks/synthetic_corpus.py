"""Any number of chunks made of a BEIR corpus's sentences, with synthetic clustered vectors."""

import random
import re
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.beir import Passage, Question

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZА-Я])")
SENTENCES_OF_ONE_PASSAGE = 2
SENTENCES_FROM_ANYWHERE = 2
TOPICS = 100
# Text embeddings vary along far fewer directions than they have dimensions.
LATENT_DIMENSIONS = 48


class SyntheticCorpus:
    """Also the embedder of its own texts: each lies near its passage, and each passage near one of a hundred topics."""

    def __init__(self, passages: Sequence[Passage], questions: Sequence[Question], dimensions: int) -> None:
        self.model_id = f"synthetic-{dimensions}"
        self.sentences = [SENTENCE_END.split(" ".join(passage.text.split())) for passage in passages]
        positions = {passage.id: position for position, passage in enumerate(passages)}
        self.passage_of = {" ".join(q.text.split()): positions.get(next(iter(q.gains)), 0) for q in questions}
        chance = np.random.default_rng(0)
        topics = chance.normal(size=(TOPICS, LATENT_DIMENSIONS))
        offsets = chance.normal(size=(len(passages), LATENT_DIMENSIONS))
        self.centres = topics[chance.integers(TOPICS, size=len(passages))] + offsets
        self.projection = chance.normal(size=(LATENT_DIMENSIONS, dimensions)) / np.sqrt(LATENT_DIMENSIONS)

    def chunks(self, count: int) -> list[str]:
        chance = random.Random(count)
        texts = []
        for _ in range(count):
            passage = chance.randrange(len(self.sentences))
            sources = [self.sentences[passage]] * SENTENCES_OF_ONE_PASSAGE
            sources += chance.choices(self.sentences, k=SENTENCES_FROM_ANYWHERE)
            texts.append(" ".join(map(chance.choice, sources)))
            self.passage_of[texts[-1]] = passage
        return texts

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        return np.array([self._vector(text) for text in texts], np.float32)

    def _vector(self, text: str) -> NDArray[np.float64]:
        seed = zlib.crc32(text.encode())
        chance = np.random.default_rng(seed)
        centre = self.centres[self.passage_of.get(text, seed % len(self.centres))]
        vector = (centre + chance.normal(size=LATENT_DIMENSIONS)) @ self.projection
        vector += 0.5 * chance.normal(size=len(vector))
        return vector / np.linalg.norm(vector)
