"""Messages that are not text: a recording is transcribed where the bot can, and otherwise it asks for text."""

from dataclasses import replace

from django.db.models import F, JSONField, Value
from django.db.models.expressions import CombinedExpression

from forjbot_chat.channels.errors import SendError
from forjbot_chat.channels.transports import TRANSPORTS
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.handoff.pause import is_paused
from forjbot_chat.models import Turn
from forjbot_core.errors import for_people
from forjbot_core.inference.chat import ChatError, Usage
from forjbot_core.providers import transcription_model
from forjbot_core.text import Phrase
from forjbot_core.usage import out_of_tokens, record_usage

_CANNOT_LISTEN = Phrase(
    en="I could not listen to your voice message. Please type it.",
    ru="Я не смог прослушать голосовое сообщение. Пожалуйста, напишите текстом.",
    pt="Não consegui ouvir a sua mensagem de voz. Por favor, escreva o texto.",
)
_ONLY_TEXT = Phrase(
    en="I can only read text. Please type your question.",
    ru="Я понимаю только текст. Пожалуйста, напишите свой вопрос.",
    pt="Só consigo ler texto. Por favor, escreva a sua pergunta.",
)
_A_RECORDING = Phrase(en="[a voice message]", ru="[голосовое сообщение]", pt="[uma mensagem de voz]")
_AN_ATTACHMENT = Phrase(en="[an attachment]", ru="[вложение]", pt="[um anexo]")


def transcribe(exchange: Exchange) -> list[str]:
    """Put each recording's words in its turn, so that no later attempt pays for them again. Returns what failed."""
    problems = []
    for turn in _unheard(exchange):
        model = transcription_model(exchange.bot)
        if not model or out_of_tokens(exchange.bot):
            return [] if model else [for_people("No transcription model is configured.")]
        try:
            name, audio = TRANSPORTS[turn.channel].download(turn, turn.payload["recording"])
            words = model.transcribe(audio, name)
        except (SendError, ChatError) as error:
            problems.append(for_people(f"A voice message was not transcribed: {error}"))
            continue
        record_usage(exchange.bot, "transcription", Usage())
        if words:
            turn.text = "\n".join(filter(None, [turn.text, words]))[: exchange.bot.max_message_chars]
            del turn.payload["recording"]
            # Only that key: an edit or an erasure may have changed the rest meanwhile.
            heard = CombinedExpression(F("payload"), "-", Value("recording"), JSONField())
            Turn.objects.filter(pk=turn.pk).update(text=turn.text, payload=heard)
    return problems


def label_for_operator(exchange: Exchange) -> None:
    """The bot is silent in a paused chat, so a message with no words would otherwise reach no one."""
    wordless = [turn for turn in exchange.turns if turn.kind == Turn.Kind.MESSAGE and not turn.text]
    if wordless and is_paused(exchange.person):
        for turn in wordless:
            turn.text = (_A_RECORDING if "recording" in turn.payload else _AN_ATTACHMENT).say(exchange.bot.language)
        Turn.objects.bulk_update(wordless, ["text"])


def ask_to_type(exchange: Exchange, outcome: Outcome) -> Outcome:
    unheard = _unheard(exchange)
    if exchange.turn.kind != Turn.Kind.MESSAGE or (exchange.text and not unheard) or is_paused(exchange.person):
        return outcome
    request = (_CANNOT_LISTEN if unheard else _ONLY_TEXT).say(exchange.bot.language)
    reply = "\n\n".join(filter(None, [outcome.reply, request]))
    return replace(outcome, reply=reply, joins_history=bool(exchange.text))


def _unheard(exchange: Exchange) -> list[Turn]:
    return [turn for turn in exchange.turns if turn.kind == Turn.Kind.MESSAGE and "recording" in turn.payload]
