"""What the wording of a question or a message gives away, in English, Russian and Portuguese."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.text import fold, words

_WORD = re.compile(r"\w+")
_WORD_AND_POSSESSIVE = re.compile(r"(\w+)(?:['’]s\b)?")
_WHEN = re.compile(
    r"^\W*(?:\w+\W+)?(?:when|когда|quando)\b|\b(?:how long|(?:what|which) (?:day|date|week|month|year|time)"
    r"|как (?:давно|долго)|какого числа|во сколько|как(?:ой|ом) (?:день|месяце|году)"
    r"|quanto tempo|(?:que|qual) (?:dia|data|mes|ano|horas?))\b"
)
_TIME_WORDS = frozenset(
    """
    yesterday today tonight tomorrow ago last next recently week weeks weekend month months year years
    monday tuesday wednesday thursday friday saturday sunday
    вчера позавчера сегодня завтра послезавтра назад недавно прошлой прошлом прошлую прошлый прошлые следующей следующем
    неделю неделе недели выходных выходные месяц месяца месяце месяцев год года году лет
    понедельник вторник среду четверг пятницу субботу воскресенье
    ontem anteontem hoje amanhã amanha atrás passado passada próximo próxima recentemente semana semanas mês mes meses
    ano anos feira terça sexta sábado sabado domingo
    """.split()  # noqa: SIM905
)
_FIRST_PERSON = frozenset({"i", "my", "я", "меня", "мой", "моя", "мое", "мои", "мою", "моего", "моей", "моих", "eu"})
_FIRST_PERSON |= {"meu", "minha", "meus", "minhas"}
_SECOND_PERSON = frozenset({"you", "ты", "вы", "voce", "voces", "tu"})
_RUSSIAN_NAME_ENDING = re.compile("(?<=[а-я]{2})(?:[ое]й|[ое]м|[аяыиеуюйь])$")


@dataclass(frozen=True)
class NamedSpeakers:
    places: list[int]  # in the list of names
    terms: set[str]  # the question's search terms that name them
    rest: str  # the question without those names; empty if it names no one, or holds nothing else


def asks_when(question: str) -> bool:
    return bool(_WHEN.search(fold(question).lower()))


def mentions_time(text: str) -> bool:
    return not _TIME_WORDS.isdisjoint(_WORD.findall(text[:2000].lower()))


def side_asked_about(question: str) -> int:
    """1 for the person's own words ("where do I live?"), -1 for the bot's ("what did you advise?"), else 0."""
    said = set(words(fold(question)))
    return bool(said & _FIRST_PERSON) - bool(said & _SECOND_PERSON)


def named_speakers(question: str, names: Sequence[str]) -> NamedSpeakers:
    """Any word of a name will do, in any Russian case. Stemmers are no use here: they take Paulo for Paula."""
    lexemes = lexemes_of(words(fold(question)))
    said = {_uninflected(word): term for word, term in lexemes.items() if term and len(word) > 1 and word.isalpha()}
    found = [said.keys() & map(_uninflected, words(fold(name))) for name in names]
    # "Anna Silva" names Anna, and not her brother Rui Silva as well.
    places = [place for place, own in enumerate(found) if own and not any(own < other for other in found)]
    used = {word for place in places for word in found[place]}
    rest = _WORD_AND_POSSESSIVE.sub(
        lambda word: "" if _uninflected(fold(word[1]).lower()) in used else word[0], question
    )
    return NamedSpeakers(places, {said[word] for word in used}, rest if used and _WORD.search(rest) else "")


def _uninflected(word: str) -> str:
    return _RUSSIAN_NAME_ENDING.sub("", word)
