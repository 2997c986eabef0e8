"""What a message's wording tells without a model, in the three languages."""

import re
from enum import Enum

from forjbot_core.search.codes import find_codes
from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.text import fold, words


class SmallTalk(Enum):
    GREETING = "greeting"
    CLOSING = "closing"
    AGREEMENT = "agreement"
    WORDLESS = "wordless"


_GREETING = re.compile(
    r"\b(?:здравствуй(?:те)?|здрась?те|привет\w*|добр(?:ый|ое|ого) (?:день|вечер|утро|дня)|как дела"
    r"|hello|hi|hey|greetings|good (?:morning|afternoon|evening|day)|how are you"
    r"|ola|oi|bom dia|boa (?:tarde|noite)|tudo (?:bem|bom))\b"
)
_CLOSING = re.compile(
    r"\b(?:спасибо|благодарю|пока|до свидания|всего доброго|ясно|понятно|понял|поняла|отлично|супер|нет"
    r"|thanks|thank you|thx|bye|goodbye|got it|great|cool|good|perfect|no"
    r"|obrigad[oa]|valeu|tchau|ate (?:logo|mais)|entendi|otimo|perfeito|nao)\b"
)
_AGREEMENT = re.compile(
    r"\b(?:да|ага|ок|окей|хорошо|ладно|давай(?:те)?|конечно|пожалуйста|yes|yeah|ok|okay|fine|sure|please"
    r"|sim|certo|beleza|claro|por favor)\b"
)
_PADDING = re.compile(r"\b(?:большое|вам|всем|there|all|very|so|much|a lot|many|muito)\b|[\W_]+")


def small_talk(text: str) -> SmallTalk | None:
    """The kind of a message that is nothing but a greeting, thanks or an acknowledgement."""
    if len(text) > 100:
        return None
    rest, greetings = _GREETING.subn(" ", fold(text).lower())
    rest, closings = _CLOSING.subn(" ", rest)
    rest, agreements = _AGREEMENT.subn(" ", rest)
    if _PADDING.sub("", rest):
        return None
    if greetings:
        return SmallTalk.GREETING
    return SmallTalk.AGREEMENT if agreements else SmallTalk.CLOSING if closings else SmallTalk.WORDLESS


def content_stems(text: str) -> set[str]:
    """The text's words as search compares them."""
    return set(filter(None, lexemes_of(words(fold(text))).values()))


def search_terms(text: str) -> set[str]:
    """Its stems and its codes."""
    return content_stems(text) | {code.term for code in find_codes(fold(text))}
