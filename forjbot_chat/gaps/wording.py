"""What a message or a reply is doing, by its wording in Russian, Portuguese or English."""

import re

from forjbot_core.search.courtesy import without_courtesy
from forjbot_core.search.text import fold

_LONGEST_READ = 2000

_ASKS = re.compile(
    r"[?¿]|\b(?:сколько|почем|как(?:ой|ая|ое|ие|ую|ов\w?)|ли|подскаж\w+|расскаж\w+|скажите|объясн\w+|покаж\w+"
    r"|нуж(?:ен|н[аоы])|ищ(?:у|ем)|интересует|(?:хочу|хотим|хотел\w* бы) (?:купить|заказать|узнать|вернуть|арендовать)"
    r"|пришли(?:те)?|у вас|не работает|не включается|сломал\w+"
    r"|tell me|show me|explain|(?:i|we) need|looking for|interested in|(?:want|like) to (?:buy|order|know|rent|return)"
    r"|wondering|(?:does ?n.?t|does not|not|stopped) work(?:ing)?"
    r"|preciso|procuro|procurando|(?:quero|queria|gostaria de) (?:comprar|saber|alugar|pedir|devolver)|voces"
    r"|nao funciona|me (?:diga|fale|explique|mostre))\b"
    r"|(?:^|[.!,\n]\s*)(?:(?:а|и|and|so|e) )?"
    r"(?:как|где|когда|куда|откуда|почему|зачем|что|кто|чем|можно|what|when|where|which|who|why|how|do|does|is|are|can"
    r"|could|will|would|any|qual|quais|quanto\w*|quando|onde|como|quem|por que|o que|tem|posso|pode\w?|da para)\b"
)
_FIRST_PERSON = re.compile(
    r"\b(?:я|меня|мне|мной|мо(?:й|я|е|и|его|ей|ему|ю|их|ем)|мы|нас|наш\w*|i|me|my|mine|we|our|eu|mim|meus?|minhas?"
    r"|noss[oa]s?"
    # Russian and Portuguese drop the pronoun.
    r"|живу|работаю|учусь|люблю|предпочитаю|занимаюсь|переехал\w*|зовут|sou|moro|tenho|estou|trabalho|gosto|prefiro)\b"
)
_ASKS_THE_MEMORY = re.compile(
    r"\b(?:помни(?:шь|те)|запомни\w*|обо мне|как (?:меня )?зовут|кто я|я (?:\w+ )?(?:говорил|писал|спрашивал)\w*"
    r"|(?:где|кем) я (?:живу|работаю)|сколько мне лет"
    r"|remember|about me|my name|who am i|did i (?:\w+ )?(?:say|tell|ask|mention)|where do i (?:live|work)|how old am i"
    r"|lembr\w+|sobre mim|meu nome|me chamo|quem sou|eu (?:te )?(?:disse|falei|perguntei)|onde (?:eu )?moro)\b"
)
_CHIT_CHAT = re.compile(
    r"\W*(?:(?:ты|вы) (?:кто|бот|робот|человек|тут|здесь)|кто (?:ты|вы)|как (?:ты|жизнь|настроение)|что (?:ты )?умеешь"
    r"|who are you|are you (?:there|real|an? (?:bot|robot|human))|what can you do|what.?s up"
    r"|quem e voce|voce e (?:um )?(?:robo|bot|humano)|como vai|esta ai"
    r"|а?(?:х[аи]|h[ae]|k|rs){2,}х?|lol|test|тест)\W*"
)
_DOES_NOT_KNOW = re.compile(
    r"\bне знаю\b|\bне (?:располага|владе)\w+ (?:\w+ )?информаци|\bне (?:могу|смогу?|смогла) (?:\w+ ){0,2}"
    r"(?:ответить|сказать|подсказать|найти)|\bне (?:наш(?:ел|ла|лось)|удалось найти)\b|\bзатрудняюсь\b"
    r"|\bнет (?:\w+ ){0,2}(?:информации|данных|сведений)|\b(?:информации|данных|сведений)\b[^.!?]{0,60}\bнет\b"
    r"|\bв (?:\w+ )?(?:документ|материал)\w+[^.!?]{0,60}\b(?:нет|не (?:указан|сказан|упомина)\w+)"
    r"|\b(?:i|we) (?:\w+ )?(?:do ?n.?t|do not) (?:know|have (?:\w+ ){0,2}(?:information|info|details|data|answer))"
    r"|\bi(?:.m| am) (?:not sure|unsure|unable to (?:find|answer|say))|\bi (?:have|found|see) no (?:\w+ )?(?:info|deta)"
    r"|\bi (?:can.?t|cannot|could ?n.?t|could not|did ?n.?t|did not) (?:find|answer|say|tell|confirm)"
    r"|\bdocuments? (?:\w+ )?(?:do|does)(?: ?n.?t| not) (?:say|mention|contain|cover|specify|include)"
    r"|\b(?:не найден\w*|not (?:be )?found|nao (?:foi |foram )?encontrad\w+)\b[^.!?]{0,20}\b(?:документ|document)"
    r"|\bno information\b|\bnao sei\b|\bnao (?:tenho|temos|possuo|ha) (?:\w+ ){0,2}(?:informac|dados|certeza)"
    r"|\bnao (?:encontrei|achei|consegui encontrar)\b|\bnao (?:posso|consigo) (?:responder|dizer|informar|confirmar)"
    r"|\bdocumentos? nao (?:diz|menciona|contem|informa)"
)
_MOST_WORDS_OF_A_SEARCH = 4
CONTACT = re.compile(r"[\w.+-]{1,64}@[\w.-]+|\+?\(?(?:\d[ ()-]{0,2}){8,}\d")


def asks_for_something(text: str) -> bool:
    return bool(_ASKS.search(_plain(text)))


def reads_like_a_search(text: str) -> bool:
    """A few bare words, such as a product's name."""
    plain = _subject(text)
    return 0 < len(plain.split()) <= _MOST_WORDS_OF_A_SEARCH and any(map(str.isalpha, plain)) and "!" not in plain


def holds_a_contact(text: str) -> bool:
    return bool(CONTACT.search(text[:_LONGEST_READ]))


def fit_to_publish(question: str) -> str:
    """Without greetings, and without what looks like a contact."""
    return " ".join(CONTACT.sub(" ", without_courtesy(question) or question).split()).strip(" ,")


def speaks_of_oneself(text: str) -> bool:
    return bool(_FIRST_PERSON.search(_subject(text)))


def is_not_about_the_business(text: str) -> bool:
    """Chit-chat, or a question about the person's own life and words: no document could answer it."""
    plain = _subject(text)
    return bool(_CHIT_CHAT.fullmatch(plain) or _ASKS_THE_MEMORY.search(plain))


def admits_ignorance(reply: str) -> bool:
    return bool(_DOES_NOT_KNOW.search(_plain(reply)))


def _plain(text: str) -> str:
    if len(text) > _LONGEST_READ:
        text = f"{text[: _LONGEST_READ // 2]} {text[-_LONGEST_READ // 2 :]}"
    return fold(text).lower().strip()


def _subject(text: str) -> str:
    return without_courtesy(_plain(text))
