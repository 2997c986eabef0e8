"""Recognising a plain request for a human, for when there is no model to call `request_operator`."""

import re

from forjbot_core.search.courtesy import without_courtesy
from forjbot_core.search.text import fold

_LONGEST_REQUEST = 200
_HUMAN = (
    r"(?:(?:жив\w+|real|live|actual|human) )?"
    r"(?:оператор|менеджер|человек|консультант|сотрудник|администратор|специалист)(?:а|у|ом)?"
    r"|(?:(?:real|live|actual|human) )?(?:operator|manager|human|person|agent|representative|someone|somebody)"
    r"|(?:atendente|operador|gerente|humano|pessoa|alguem|atendimento)(?: (?:real|humano|de verdade))?"
)
_REQUEST = (
    r"(?:позов|пригласи|соедини|переключи|свяжи|переведи)\w*(?: меня| мне)?(?: со?| на)?|дайте(?: мне)?|нужен|хочу"
    r"|(?:поговорить|пообщаться|связаться) с"
    r"|(?:talk|speak|chat) (?:to|with)|(?:connect|transfer|put) me (?:through )?(?:to|with)|get me|call|i (?:need|want)"
    r"|(?:falar|conversar) com|cham[ae]r?|(?:me )?(?:passa|passe|transfira|transfere) para|quero|preciso de"
)
# The request ends its sentence: "I need a manager's chair" is none.
_ASKS = re.compile(rf"(?:\b(?:{_REQUEST}),? (?:(?:an?|the|o|uma?) )?|^\W*)(?:{_HUMAN})(?: now| agora)?\s*(?:[.,!?]|$)")
_DECLINES = re.compile(r"\b(?:не|not|don.?t|no need|nao)\s+(?:\w+\s+){0,3}$")


def asks_for_an_operator(text: str) -> bool:
    if len(text) > _LONGEST_REQUEST:
        return False
    plain = without_courtesy(fold(text).lower()).strip()
    return any(not _DECLINES.search(plain[: request.start()]) for request in _ASKS.finditer(plain))
