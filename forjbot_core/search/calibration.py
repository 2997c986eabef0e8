"""Puts the cosines of any embedding model on one scale: 0 for unrelated texts, 1 for a question and its answer."""

import numpy as np

from forjbot_core.inference.embedding import Embedder
from forjbot_core.search_index.models import CosineScale

PROBES = {
    "When does the museum open on Sundays?": "On Sundays the museum opens at ten and closes at four.",
    "Why do leaves turn yellow in autumn?": "In autumn chlorophyll breaks down, and yellow leaf pigments show.",
    "How do I reset the router?": "To restore the router's factory settings, hold the rear button for ten seconds.",
    "Who repaired the old bridge?": "The old bridge was repaired by army engineers after the spring flood.",
    "Сколько варить гречку?": "Гречку варят пятнадцать минут под крышкой на слабом огне.",
    "Где зимуют журавли?": "На зиму журавли улетают в Африку и Индию, а весной возвращаются.",
    "Какие документы нужны для визы?": "Для визы понадобятся паспорт, анкета и две фотографии.",
    "Кто выиграл шахматный турнир?": "Шахматный турнир выиграла студентка, не проигравшая ни одной партии.",
    "Quanto custa a passagem de ônibus?": "A passagem de ônibus custa cinco reais, e estudantes pagam metade.",
    "Como tirar mancha de café?": "Para tirar manchas de café, lave o tecido com água fria e sabão neutro.",
    "Qual é a dose do xarope para crianças?": "Crianças tomam cinco mililitros do xarope a cada oito horas.",
    "O que causa as marés?": "As marés são causadas pela atração da Lua e do Sol sobre os oceanos.",
}


def calibrate(embedder: Embedder) -> None:
    """Measures the model, unless that was done before."""
    model = embedder.model_id
    if CosineScale.objects.filter(model=model).exists():
        return
    cosines = embedder.embed(list(PROBES), query=True) @ embedder.embed(list(PROBES.values())).T
    pairs = np.eye(len(PROBES), dtype=bool)
    scale = CosineScale(model, unrelated=float(cosines[~pairs].mean()), related=float(cosines[pairs].mean()))
    CosineScale.objects.bulk_create([scale], ignore_conflicts=True)
