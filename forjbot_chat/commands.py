"""Slash commands. They need no model, and stay out of the history."""

import re

from forjbot_chat.exchange import Command, Exchange, Outcome
from forjbot_chat.handoff import commands as handoff_commands
from forjbot_chat.people import commands as people_commands
from forjbot_chat.references import keep_start_payload
from forjbot_core.text import Phrase
from memory.history import reset_history

_COMMAND = re.compile(r"\s*/([a-z]+)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)

_WELCOME = Phrase(
    en="Hello! I am {name}. Ask me a question, or send /help to see what I can do.",
    ru="Здравствуйте! Я {name}. Задайте вопрос или отправьте /help, чтобы увидеть команды.",
    pt="Olá! Eu sou {name}. Faça uma pergunta ou envie /help para ver os comandos.",
)
_HELP = Phrase(
    en="Just write your question. Commands:",
    ru="Просто напишите свой вопрос. Команды:",
    pt="É só escrever a sua pergunta. Comandos:",
)
_WAS_RESET = Phrase(
    en="The recent messages are cleared. I keep the summary and the facts I know about you; "
    "to erase everything, send /forget.",
    ru="Недавние сообщения очищены. Краткое содержание и факты о вас сохранены; чтобы стереть всё, отправьте /forget.",
    pt="As mensagens recentes foram limpas. Mantenho o resumo e os fatos sobre você; para apagar tudo, envie /forget.",
)


def _start(exchange: Exchange, argument: str) -> Outcome:
    welcome = exchange.bot.greeting.strip() or _WELCOME.say(exchange.bot.language, name=exchange.bot.name)
    return Outcome(welcome, joins_history=False, effects=[lambda _: keep_start_payload(exchange.person, argument)])


def _help(exchange: Exchange, argument: str) -> Outcome:
    language = exchange.bot.language
    lines = [f"/{command.name} — {command.description.say(language)}" for command in COMMANDS.values()]
    return Outcome("\n".join([_HELP.say(language), *lines]), joins_history=False)


def _reset(exchange: Exchange, argument: str) -> Outcome:
    return Outcome(
        _WAS_RESET.say(exchange.bot.language),
        joins_history=False,
        effects=[lambda _: reset_history(exchange.person), lambda _: keep_start_payload(exchange.person, "")],
    )


COMMANDS = {
    command.name: command
    for command in (
        Command("start", _start, Phrase(en="say hello", ru="начать разговор", pt="começar a conversa")),
        Command("help", _help, Phrase(en="list the commands", ru="список команд", pt="listar os comandos")),
        Command(
            "reset",
            _reset,
            Phrase(en="clear the recent messages", ru="очистить недавние сообщения", pt="limpar as mensagens recentes"),
        ),
        *people_commands.COMMANDS,
        *handoff_commands.COMMANDS,
    )
}


def parse_command(text: str) -> tuple[Command, str] | None:
    """The command and its argument. Anything else that starts with a slash is an ordinary message."""
    match = _COMMAND.fullmatch(text)
    command = COMMANDS.get(match[1].lower()) if match else None
    return (command, (match[2] or "").strip()) if match and command else None


def run_command(exchange: Exchange) -> Outcome | None:
    if exchange.turn.forwarded:
        return None
    parsed = parse_command(exchange.text)
    return parsed[0].run(exchange, parsed[1]) if parsed else people_commands.answer_to_confirmation(exchange)
