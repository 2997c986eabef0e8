"""What the words around a number or an address say that it is."""

import re
from enum import Enum

from forjbot_core.search.text import fold


class Label(Enum):
    CONTACT = "contact"
    SOMETHING_ELSE = "something else"
    IN_DOUBT = "in doubt"  # another kind of number is spoken of, but not right before this one


_CONTACT = (
    r"тел|телефон\w*|моб|мобильн\w+|сотов\w+|\w*звон\w+|набер\w+|свя[зж]\w+|контакт\w*|[вw]а?[то]\w?сап\w*|вайбер\w*"
    r"|телеграм\w*|(?:мо(?:й|ему|ем)|наш|новый) номер\w?(?! (?:{other}))|смс"
    r"|tel|(?:tele|cell)?phone|mobile|cell|call|ring|text me|reach|contact|whats\w*|viber|telegram|sms"
    r"|(?:my|our|new) number|telefon\w+|fone|cel|celular|telemovel|zap|lig(?:a|ar|ue|uem|am)|cont(?:ac?t)\w+|cham[ae]"
    r"|(?:meu|nosso|novo) numero(?! d[eoa] (?:{other}))"
)
_OTHER = (
    r"заказ(?:а|у|ом|е|ы|ов)?|арт|артикул\w*|сч[её]т\w{0,2}|накладн\w+|договор(?:а|у|ом|е)?|трек\w*|посылк\w+"
    r"|отправлени\w+|инн|кпп|огрн\w*|бик|снилс|паспорт\w*|полис\w?|карт[аыуе]|чек\w?|код\w?|штрихкод\w*|серийн\w+"
    r"|заявк\w+|брон[ьи]|модел[ьи]|товар\w?|цен[аыуе]|стоит|сумм\w+|бюджет\w?|платеж\w*|квитанци\w+"
    r"|orders?|invoice|tracking|parcel|shipment|sku|serial|s/n|model|part|item|article|product|code|barcode|isbn|ean"
    r"|account|card|id|ref|reference|ticket|booking|confirmation|contract|policy|passport|ssn|receipt|transaction"
    r"|price|costs?|total|budget|amount|pedidos?|encomenda|fatura|nota|nf|rastre\w+|codigo|cpf|cnpj|rg|nif|nipc|cep"
    r"|contribuinte|protocolo|boleto|conta|cartao|contrato|reserva|serie|modelo|produto|artigo|referencia|preco|custa"
    r"|valor|orcamento"
)
_LABEL = re.compile(rf"\b(?:(?P<contact>{_CONTACT.format(other=_OTHER)})|{_OTHER})\b")
_ONLY_LINKS = re.compile(r"(?:[\s:#=.–—-]|номер\w*|под|это|number|numero|no?|is|was|e|de)*")
_ANOTHER_NUMBER = re.compile(
    rf"\b(?:номер|numero) (?:\w+ ){{0,2}}(?:{_OTHER})\b|\b(?:{_OTHER}) (?:number|id)\b"
    r"|\b(?:артикул|код|инн|code|sku|codigo|cpf|cnpj|nif)\b"
)
# The business's own number or address, which a person quotes in order to ask about it.
_THEIRS = re.compile(
    r"\b(?:ваш\w*|your|voss[oa]|seu)\s+(?:\w+\s+)?(?:номер|телефон|почт|адрес|сайт|number|phone|line|e-?mail|address"
    r"|site|website|numero|telefone|whats)\w*(?:\W+(?:is|e|at|это|указан\w*))?\W*$"
    r"|\b(?:(?:звонил|писал)\w*(?: вам)?|i (?:called|e-?mailed|wrote)(?: you)?|liguei|escrevi)"
    r"(?: (?:на|по|at|on|to|para|pro|no|o|номер\w*))*\W*$"
)
_UNIT = re.compile(r"\s*(?:[₽$€£%]|(?:руб\w*|р\.|тенге|грн|шт|usd|eur|euros?|rub|brl|dollars?|reais|pcs)(?!\w))")
_CURRENCY_BEFORE = re.compile(r"[₽$€£]\s*$")
_SENTENCE_END = re.compile(r"[!?;\n]|(?<=\w{5})\.\s|(?<=\d)[,.]\s")
_WORDS_A_LABEL_REACHES = 5
_CONTEXT = 120


def label_of(text: str, start: int, end: int) -> Label | None:
    """The nearest label before `text[start:end]` in its sentence, or the unit after it."""
    before = _plain(text[max(0, start - _CONTEXT) : start].replace("№", "#"))
    if _UNIT.match(_plain(text[end : end + _CONTEXT])) or _CURRENCY_BEFORE.search(before):
        return Label.SOMETHING_ELSE
    # A label that ends its line introduces the next one.
    words = _SENTENCE_END.split(before.rstrip())[-1].split()
    near = " ".join(words[-_WORDS_A_LABEL_REACHES:])
    for label in reversed(list(_LABEL.finditer(near))):
        if label["contact"]:
            return Label.CONTACT
        # In "call about my order on 8 916 123-45-67" the spacing says more than the word.
        if _ONLY_LINKS.fullmatch(near, label.end()):
            return Label.SOMETHING_ELSE
        if text[start:end].isdigit() and not near.endswith("#"):
            return Label.IN_DOUBT
    return Label.SOMETHING_ELSE if near.endswith("#") else None


def is_quoted_from_the_business(text: str, start: int) -> bool:
    return bool(_THEIRS.search(_plain(text[max(0, start - _CONTEXT) : start])))


def label_asked_for(question: str) -> Label | None:
    """What a bare number is, when it answers this message of the bot or the operator."""
    ending = " ".join(re.split(r"(?<=[.!?])\s+", _plain(question[-400:]).strip())[-2:])
    asks_for_another_number = bool(_ANOTHER_NUMBER.search(ending))
    if any(label["contact"] for label in _LABEL.finditer(ending)):
        return None if asks_for_another_number else Label.CONTACT
    return Label.SOMETHING_ELSE if asks_for_another_number else None


def _plain(text: str) -> str:
    return fold(text).lower()
