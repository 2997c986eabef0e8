"""How a turn hands its chat to an operator, and how the person gets the bot back if no one comes."""

from dataclasses import dataclass

from forjbot_chat.exchange import Command, Exchange, Outcome
from forjbot_chat.handoff.models import Handoff
from forjbot_chat.handoff.pause import open_handoff, pause_bot, resume_bot
from forjbot_chat.handoff.wording import asks_for_an_operator
from forjbot_core.models import Channel, EndUser
from forjbot_core.text import Phrase

_CALLED = Phrase(
    en="I have called an operator, who will reply here. To come back to me, send /bot.",
    ru="Зову оператора, он ответит здесь. Чтобы вернуться ко мне, отправьте /bot.",
    pt="Chamei um atendente, que vai responder aqui. Para voltar a falar comigo, envie /bot.",
)
_IN_A_TEST_CHAT = Phrase(
    en="In a real chat I would now pause and call an operator.",
    ru="В настоящем чате я бы сейчас остановился и позвал оператора.",
    pt="Em uma conversa real, eu pararia agora e chamaria um atendente.",
)
_OPERATOR_IS_HERE = Phrase(
    en="An operator has this conversation, and will hand it back to me.",
    ru="Этот разговор ведёт оператор, он вернёт его мне.",
    pt="Um atendente está nesta conversa e vai devolvê-la para mim.",
)
_BACK = Phrase(en="I am here. How can I help?", ru="Я на связи. Чем помочь?", pt="Estou aqui. Como posso ajudar?")


@dataclass(frozen=True)
class _Pause:
    person: EndUser
    source: Handoff.Source
    reason: str

    def __call__(self, incoming: object) -> None:
        pause_bot(self.person, self.source, self.reason)


def hand_over(exchange: Exchange, outcome: Outcome, source: Handoff.Source, reason: str) -> str:
    """Have the commit pause the bot, and return what the person should be told."""
    person, language = exchange.person, outcome.language or exchange.bot.language
    if person.channel == Channel.CONSOLE:
        return _IN_A_TEST_CHAT.say(language)
    # A group's handoff outlives the erasure of whoever asked for it, so it keeps none of their words.
    outcome.effects.append(_Pause(person, source, "" if person.is_group else reason))
    return _CALLED.say(language)


def hand_over_if_asked(exchange: Exchange, outcome: Outcome) -> bool:
    """For a turn that no model has answered."""
    asked = any(asks_for_an_operator(turn.text) for turn in exchange.turns if not turn.forwarded)
    if any(isinstance(effect, _Pause) for effect in outcome.effects):  # the model called for one, and said nothing
        outcome.reply = _CALLED.say(outcome.language)
    elif asked and exchange.bot.tool_request_operator:
        outcome.reply = hand_over(exchange, outcome, Handoff.Source.PERSON, "")
    return bool(outcome.reply)


def _operator(exchange: Exchange, argument: str) -> Outcome:
    outcome = Outcome(joins_history=bool(argument))  # the operator must see what came with it
    outcome.reply = hand_over(exchange, outcome, Handoff.Source.PERSON, argument)
    return outcome


def _bot(exchange: Exchange, argument: str) -> Outcome:
    person, language = exchange.person, exchange.bot.language

    def unattended() -> bool:
        handoff = open_handoff(person)
        asked_in_the_chat = (Handoff.Source.PERSON, Handoff.Source.MODEL)
        return not handoff or (handoff.source in asked_in_the_chat and not handoff.operator and not handoff.replied_at)

    outcome = Outcome(_OPERATOR_IS_HERE.say(language), joins_history=False)

    def resume(incoming: object) -> None:
        # Decided in the commit, under the person's lock, since an operator may be joining at this moment.
        if unattended():
            resume_bot(person)
            outcome.reply = _BACK.say(language)

    outcome.effects.append(resume)
    return outcome


COMMANDS = [
    Command("operator", _operator, Phrase(en="call a human", ru="позвать оператора", pt="chamar um atendente")),
    Command("bot", _bot, Phrase(en="come back to the bot", ru="вернуться к боту", pt="voltar para o bot")),
]
