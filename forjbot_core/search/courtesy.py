"""What people write around a question, and that says nothing about its subject."""

import re

from forjbot_core.search.text import fold

PHRASES = (
    r"здравствуй(?:те)?|здрась?те|привет(?:ствую|ик)?|добр(?:ый|ое|ого) (?:день|вечер|утро|дня|вечера|времени суток)",
    r"пожалуйста|плиз|(?:большое |заранее )?(?:спасибо|благодарю)(?: большое| заранее)?|извините|простите|до свидания",
    r"(?:заранее )?благодар(?:ен|на)|всего (?:доброго|хорошего)|уважаем(?:ый|ая|ые)|ребята?|как (?:ваши )?дела",
    r"будьте (?:добры|любезны)|(?:не )?(?:подскаж|скаж|расскаж)(?:и|ите|ете)(?: мне)?|у меня (?:такой )?вопрос",
    r"(?:не )?(?:могли бы|можете)(?: ли)?(?: вы)? (?:подсказать|сказать|рассказать)",
    r"(?:я )?(?:хочу|хотел(?:а|ось)?(?: бы)?|можно) (?:узнать|спросить|уточнить)",
    r"(?:hello|hi|hey)(?: there)?|greetings|good (?:morning|afternoon|evening|day)|please|pls|goodbye|bye",
    r"(?:many )?(?:thanks|thank you)(?: (?:very|so) much| a lot)?(?: in advance)?|excuse me|sorry to bother you",
    r"(?:(?:can|could|would) you (?:please )?)?(?:tell me|let me know)|i have a question|quick question",
    r"i(?: would|['’]d) like to (?:know|ask)|i (?:want|wanted) to (?:know|ask)|i was wondering",
    r"ol[aá]|oi|bom dia|boa (?:tarde|noite)|tudo (?:bem|bom)|por (?:favor|gentileza)",
    r"(?:muito )?obrigad[oa](?! a\b)|tchau",
    r"prezad[oa]s?|(?:desde j[aá] )?agrade[cç]o|grat[oa]|kindly|sorry|dear (?:sirs?|madam|team)|(?:best|kind) regards",
    r"com licen[cç]a|desculpe|(?:eu )?(?:gostaria de|queria|quero) saber|tenho uma (?:d[uú]vida|pergunta)",
    r"(?:voc[eê]s? )?(?:podem?|poderiam?) me (?:dizer|informar)|me (?:diga|diz|informe)",
)
COURTESY = re.compile(rf"(?<![\w-])(?:{'|'.join(PHRASES)})(?![\w-])[\s,.!:;)]*", re.IGNORECASE)

# Question words and fillers that PostgreSQL's stop lists lack.
FILLERS = frozenset(
    fold(
        "сколько какие какое каков какова каково каковы каком каким каких какого какому какую какими почему откуда "
        "кого кому кем чей чья это ваш ваша ваше ваши вашего вашей вашем ваших вами ок окей ага ладно понятно "
        "насчет поводу вообще кстати че чо regarding btw anyway actually "
        "much many could would may might also ok okay yes yeah "
        "quanto quanta quantos quantas quais onde porque não são é há está estão você vocês pra sim"
    ).split()
)
# Words of any question. They help to rank, but a small corpus cannot show how little they say about the subject.
EVERYDAY_WORDS = fold(
    "стоит стоят стоимость цена нужен нужна нужно хочу купить заказать продаете делать сделать получить долго часто "
    "могу можете бывает имеется наличии интересует ищу "
    "cost price need want buy order sell get take make long often available offer like know work "
    "custa preço valor preciso quero comprar pedir vendem fazer fazem posso pode tempo funciona ter existe"
).split()

# A code beside one of these may be the customer's own, which no document could hold.
REFERENCE_WORDS = fold("заказ заявка накладная трек order ticket invoice tracking pedido protocolo rastreio").split()


def without_courtesy(text: str) -> str:
    stripped, removed = COURTESY.subn("", text)
    return stripped.strip(" ,") if removed else text
