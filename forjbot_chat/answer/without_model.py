"""The reply when no model can write one: the best passage, or an honest "I do not know"."""

from forjbot_chat.answer.passages import Retrieved
from forjbot_chat.answer.wording import SmallTalk, small_talk
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.follow_through import thanks_for_a_contact
from forjbot_core.text import Phrase

_DO_NOT_KNOW = Phrase(
    en="I don't know: I could not find that in my documents.",
    ru="Не знаю: в моих документах этого не нашлось.",
    pt="Não sei: não encontrei isso nos meus documentos.",
)
_CANNOT_ANSWER = Phrase(
    en="I don't know: I cannot answer that right now.",
    ru="Не знаю: сейчас я не могу на это ответить.",
    pt="Não sei: não consigo responder a isso agora.",
)
_COURTESIES = {
    SmallTalk.GREETING: Phrase(
        en="Hello! How can I help?", ru="Здравствуйте! Чем помочь?", pt="Olá! Como posso ajudar?"
    ),
    SmallTalk.CLOSING: Phrase(
        en="Glad to help. Write if you need anything else.",
        ru="Обращайтесь, если понадобится что-то ещё.",
        pt="Às ordens. Escreva se precisar de mais alguma coisa.",
    ),
}


def answer_without_model(exchange: Exchange, retrieved: Retrieved, outcome: Outcome) -> None:
    language = exchange.bot.language
    if kind := small_talk(exchange.text):
        outcome.reply = _COURTESIES[kind].say(language)
    elif thanks := thanks_for_a_contact(exchange):
        outcome.reply = thanks
    elif retrieved.confident and retrieved.passages:
        best = retrieved.passages[0]
        outcome.reply = best.excerpt
        outcome.sources = [{**best.source(), "text": best.excerpt}]
        if best.image_id and exchange.bot.tool_attach_document_image and best.image_id not in outcome.image_ids:
            outcome.image_ids.append(best.image_id)
    else:
        outcome.reply = (_DO_NOT_KNOW if retrieved.searched else _CANNOT_ANSWER).say(language)
