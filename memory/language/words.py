"""Comparing short texts regardless of case, accents and inflection."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

WORD = re.compile(r"[^\W_]+(?:['’][^\W\d_]+)?[+#]*")
ISO_DATE = re.compile(r"\b\d{4}-\d{2}-\d{2}\b")
_ACCENT = re.compile("[\u0300-\u0305\u0307-\u036f]")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n+")
_CLAUSE_END = re.compile(r"[,;.!?…](?!\w| ?\d{4})|\n| [-–—] | (?:and|but|so|и|а|но|e|mas|y|pero|але) ", re.IGNORECASE)


def plain(text: str) -> str:
    """Lower case without accents; й stays a letter of its own."""
    decomposed = unicodedata.normalize("NFD", text.lower().replace("’", "'").replace("ʼ", "'"))
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(plain(listed).split())


# "no" is left out: in Portuguese it means "in the".
NEGATIONS = word_set("не нет ни без not never without don't doesn't didn't can't won't isn't não nunca sem nem")
_FUNCTION_WORDS = word_set(
    "я мы у меня мне нас мой моя мое мои моего моей моему мою моих наш наша в во на с со и а но по к о об из от до "
    "за для это есть его ее их он она зовут имени кличке пользователь пользователя клиент клиента "
    "i i'm i've we me my our the a an of in on at to for and or with is am are was be has have had his her their "
    "he she it named called user user's customer customer's "
    "eu meu minha meus minhas nosso nossa o os as um uma de do da dos das em no na nos nas e com para pra por que "
    "sou tem tenho se chama chamado chamada ele ela seu sua usuário usuária cliente"
)
_SMALL_TALK = word_set(
    "ок окей ага угу да нет ну ладно хорошо понятно ясно понял поняла спасибо большое спс благодарю пожалуйста привет "
    "здравствуйте добрый доброе день вечер утро пока до свидания отлично супер "
    "ok okay yes yeah yep no nope sure thanks thank you thx please hi hello hey good morning evening bye great cool "
    "got it lol sim não obrigado obrigada muito valeu oi olá bom boa dia tarde noite tchau certo beleza blz tá entendi"
)


def words(text: str) -> list[str]:
    return WORD.findall(plain(text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """English rules also strip Portuguese plurals, and unlike Portuguese ones they keep Paulo apart from Paula."""
    if not word.replace("'", "").isalpha():
        return word
    # A stemmer holds state, so threads cannot share one.
    shorter = str(snowballstemmer.stemmer("english" if word.isascii() else "russian").stemWord(word))
    if word.isascii() or shorter == word:
        return shorter
    # One pass takes "Ивану" to "иван" but "Иван" to "ива".
    return stem(shorter) if len(shorter) >= 3 else word[:3]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _FUNCTION_WORDS]


def stems(text: str) -> frozenset[str]:
    """What identifies a value. One made of function words or signs alone is identified by those."""
    kept = content_words(text) or words(text) or text.split()
    return frozenset(word if word in NEGATIONS else stem(word) for word in kept)


def akin(one: str, other: str) -> bool:
    """Forms of one word, judged generously: run and running, вегетарианец and вегетарианка."""
    if stem(one) == stem(other):
        return True
    root = max(4, min(len(one), len(other)) - 3)
    return one.isalpha() and other.isalpha() and one[:root] == other[:root]


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def sentence_ends(text: str) -> list[int]:
    return [*(found.start() for found in _SENTENCE_END.finditer(text)), len(text)]


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened to whole sentences."""
    breaks = list(_SENTENCE_END.finditer(text))
    return (
        max((found.end() for found in breaks if found.end() <= start), default=0),
        min((found.start() for found in breaks if found.start() >= end), default=len(text)),
    )


def clause_around(sentence: str, position: int) -> tuple[int, int]:
    """The stretch between the marks and conjunctions on either side of the position."""
    breaks = list(_CLAUSE_END.finditer(sentence))
    return (
        max((found.end() for found in breaks if found.end() <= position), default=0),
        min((found.start() for found in breaks if found.start() > position), default=len(sentence)),
    )


def names(text: str) -> frozenset[str]:
    """The stems of words that are capitalised inside a sentence, or mix letters and digits."""
    found: set[str] = set()
    for sentence in sentences(text):
        for position, word in enumerate(WORD.findall(sentence)):
            is_code = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
            if is_code or (position and word[0].isupper() and len(word) > 1):
                found.update(map(stem, content_words(word)))
    return frozenset(found)


def is_small_talk(text: str) -> bool:
    return all(word in _SMALL_TALK for word in words(text))


def one_line(text: str) -> str:
    return " ".join(text.split())
