"""What a message's wording tells without a model, in the three languages."""

import re
from enum import Enum

from forjbot_core.search.lexemes import lexemes_of
from forjbot_core.search.text import fold, words


class SmallTalk(Enum):
    GREETING = "greeting"
    CLOSING = "closing"


_GREETING = re.compile(
    r"\b(?:здравствуй(?:те)?|здрась?те|привет\w*|добр(?:ый|ое|ого) (?:день|вечер|утро|дня)|как дела"
    r"|hello|hi|hey|greetings|good (?:morning|afternoon|evening|day)|how are you"
    r"|ola|oi|bom dia|boa (?:tarde|noite)|tudo (?:bem|bom))\b"
)
_CLOSING = re.compile(
    r"\b(?:спасибо|благодарю|пока|до свидания|всего доброго|ок|окей|ага|ясно|понятно|понял|поняла|хорошо|ладно|отлично"
    r"|супер|да|нет|thanks|thank you|thx|bye|goodbye|ok|okay|got it|great|cool|fine|good|perfect|yes|no"
    r"|obrigad[oa]|valeu|tchau|ate (?:logo|mais)|entendi|certo|otimo|beleza|perfeito|sim|nao)\b"
)
_PADDING = re.compile(r"\b(?:большое|вам|всем|there|all|very|so|much|a lot|many|muito)\b|[\W_]+")


def small_talk(text: str) -> SmallTalk | None:
    """The kind of a message that is nothing but a greeting, thanks or an acknowledgement."""
    if len(text) > 100:
        return None
    rest, greetings = _GREETING.subn(" ", fold(text).lower())
    rest, closings = _CLOSING.subn(" ", rest)
    if _PADDING.sub("", rest):
        return None
    return SmallTalk.CLOSING if closings and not greetings else SmallTalk.GREETING


def content_stems(text: str) -> set[str]:
    """The text's words as search compares them."""
    return set(filter(None, lexemes_of(words(fold(text))).values()))
