"""Directions in the embedder's space: toward what people say of themselves, and toward news of a change.

Each is the mean difference within pairs of texts that share a subject, so it holds the manner and not the subject,
in any language that the embedder knows.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from forjbot_core.inference.embedding import EmbedderUnavailable
from forjbot_core.search.query import QueryVector, SearchQuery


@dataclass(frozen=True)
class Leaning:
    weight: float
    toward_and_away: dict[str, str]
    _by_model: dict[str, NDArray[np.float32]] = field(default_factory=dict)

    def applied_to(self, vector: QueryVector, query: SearchQuery) -> QueryVector:
        if vector.model not in self._by_model:
            try:
                texts = query.embed_beside([*self.toward_and_away, *self.toward_and_away.values()])
            except EmbedderUnavailable:
                return vector
            toward, away = np.split(np.nan_to_num(texts), 2)
            self._by_model[vector.model] = (toward - away).mean(axis=0)
        direction = self._by_model[vector.model]
        if direction.shape != vector.values.shape:  # the server has changed its model meanwhile
            return vector
        leaning = vector.values + self.weight * direction
        return QueryVector(vector.model, leaning / np.linalg.norm(leaning))


ABOUT_ONESELF = Leaning(
    1.8,
    {
        "I prefer tea to coffee.": "Tea is grown in hot countries.",
        "I don't like crowded places.": "Is the place crowded?",
        "I never buy anything made of plastic.": "What is plastic made of?",
        "I am allergic to nickel.": "Nickel is a metal.",
        "I only use the morning train.": "When does the morning train leave?",
        "I can't stand loud music.": "The music was loud yesterday.",
        "Я предпочитаю чай.": "Чай растёт в жарких странах.",
        "Терпеть не могу шумные места.": "Там шумно?",
        "Никогда не покупаю пластик.": "Из чего делают пластик?",
        "Мне нельзя сладкое.": "Вчера купил сладкое.",
        "Prefiro chá.": "O chá cresce em países quentes.",
        "Não gosto de lugares cheios.": "O lugar está cheio?",
        "Nunca compro nada de plástico.": "De que é feito o plástico?",
        "Não posso com barulho.": "Ontem teve barulho.",
    },
)
OF_A_CHANGE = Leaning(
    1.4,
    {
        "I switched to the evening class.": "Is there an evening class?",
        "I don't play the flute any more.": "The flute is a wind instrument.",
        "Actually, we changed it to blue.": "It is blue.",
        "I have a different dentist now.": "Thanks, the dentist sounds good.",
        "Теперь хожу в другую библиотеку.": "Где находится библиотека?",
        "Больше не ношу очки, перешёл на линзы.": "Очки и линзы продают в оптике.",
        "Передумала, поменяли на зелёный.": "Зелёный цвет красивый.",
        "Я сменил банк.": "Банк работает до шести.",
        "Agora vou de metrô.": "Onde fica o metrô?",
        "Não toco mais flauta.": "A flauta é um instrumento de sopro.",
        "Na verdade, trocamos pelo azul.": "O azul é bonito.",
        "Mudei de dentista.": "O dentista atende até as seis.",
    },
)
