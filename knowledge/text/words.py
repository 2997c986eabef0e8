"""Words as they are compared: without case or accents, and by their stems."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

WORD = re.compile(r"[^\W_]+(?:\+\+|#(?!\w))?")
CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
CYRILLIC = re.compile(r"[а-яё]", re.I)
ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+|\u00ad")
MIN_STEM = 4

_ENGLISH = """a about after all also an and any are as at be because been before being both but by can could did do
does each for from had has have how i if in into is it its me more must my no not of on only or other our out over s
shall should so some such t than that the their them then there these they this those to under up us was we were
what when where which while who why will with would you your"""
_PORTUGUESE = """ao aos as cada com como da das de dos e ela ele em entre era essa esse esta este eu foi isso mais mas
na nao nas nos o onde os ou para pela pelo por porque qual quando que se sem ser seu sobre sua sao tem um uma"""
_RUSSIAN = """а без бы был была были было в во вот все всех вы где да для до его ее если есть же за и из или их к как
какая какие какой когда ли мне мы на надо наш наша наши не нет ни но нужно о об он она они от по при с со так то только
у уже чем что чтобы это этот я"""
# Every task adds, fixes or uses something, so these say nothing about its subject.
_TASK_WORDS = """add added adding change create fix fixed implement make need needs new please task update use used uses
using want work write adicionar corrigir criar fazer implementar nova novo usa usamos usar use добавить добавь
исправить использовать используем использует новая новое новую новый реализовать сделать создать"""
_STOP_WORDS = {"en": frozenset(_ENGLISH.split()), "pt": frozenset(_PORTUGUESE.split())}
EMPTY_WORDS = frozenset(f"{_ENGLISH} {_PORTUGUESE} {_RUSSIAN} {_TASK_WORDS}".split())

_stemmers = {name: snowballstemmer.stemmer(name) for name in ("english", "portuguese", "russian")}
_stemming = threading.Lock()  # a stemmer keeps the word it is working on


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ё", "е")


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def words_and_parts(text: str) -> list[str]:
    """`OrderService` counts as itself, `order` and `service`."""
    compounds = re.findall(r"\b\w*[a-z]{2}[A-Z][a-z]\w*", text) if CASE_BOUNDARY.search(text) else ()
    return words(text) + words(CASE_BOUNDARY.sub(" ", " ".join(compounds)))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in EMPTY_WORDS]


@lru_cache(maxsize=100_000)
def stems(word: str) -> frozenset[str]:
    """A Latin word may be English or Portuguese, so it has up to two stems."""
    with _stemming:
        if CYRILLIC.match(word):
            return frozenset([_stemmers["russian"].stemWord(word)])
        accented = re.sub(r"coes$", "ções", re.sub(r"cao$", "ção", word))
        portuguese = fold(_stemmers["portuguese"].stemWord(accented))
        english = _stemmers["english"].stemWord(word)
    return frozenset([english, portuguese] if len(portuguese) >= MIN_STEM else [english])


def terms(text: str) -> set[str]:
    """One short key for each content word, for telling how much two texts share."""
    return {min(sorted(stems(word)), key=len)[:6] for word in content_words(text)}


def language_of(text: str) -> str:
    sample = text[:2000]
    if len(CYRILLIC.findall(sample)) * 5 > len(sample):
        return "ru"
    found = words(sample)
    votes = {language: sum(word in stop for word in found) for language, stop in _STOP_WORDS.items()}
    return "pt" if votes["pt"] + len(re.findall("[ãõçáéíóúâêô]", sample)) > votes["en"] else "en"
