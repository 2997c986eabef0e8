"""A message as Bot API requests: its text in parts, then figures, then the export."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from forjbot_chat.channels.models import Outgoing, TelegramConnection
from forjbot_chat.channels.telegram.chats import destination, migrate_chat
from forjbot_chat.channels.telegram.client import BotApi, TelegramError
from forjbot_chat.channels.telegram.connect import note_error
from forjbot_chat.channels.telegram.markup import Run, from_markdown, to_html, to_plain
from forjbot_chat.channels.telegram.photos import as_photo
from forjbot_chat.channels.telegram.splitting import split
from forjbot_chat.channels.transport import Part, Transport
from forjbot_chat.models import Turn
from forjbot_chat.people.export import export_person
from forjbot_core.text import Phrase
from rag.retrieve import available_images

_TYPING_SECONDS = 4.5  # Telegram shows it for 5
_LONGEST_CAPTION = 1024
_MOST_CITED_DOCUMENTS = 3
_BAD_MARKUP = re.compile(r"pars|entit|\btag\b|\burl\b", re.IGNORECASE)
_SOURCES = Phrase(en="Sources", ru="Источники", pt="Fontes")
_CITATION = re.compile(rf"(?:\A|\n\n)(?:{'|'.join(astuple(_SOURCES))}): .*\Z")
_PAGE = Phrase(en="p.", ru="с.", pt="p.")


class TelegramTransport(Transport):
    def parts(self, message: Outgoing) -> list[Part]:
        sender, turn = _Sender(message), message.turn
        is_answer = turn and turn.kind == Turn.Kind.MESSAGE
        # Only a model writes Markdown. An operator's words, and a person's own facts, go as they are.
        runs = from_markdown(message.text) if is_answer else [Run(message.text)]
        if turn and turn.sources and turn.bot.show_sources:
            runs += [Run("\n\n"), Run(_citation(turn), ("i",))]
        parts: list[Part] = [partial(sender.text, part, is_first=not n) for n, part in enumerate(split(runs))]
        if turn:
            parts += [partial(sender.figure, image_id) for image_id in turn.image_ids]
            parts += [partial(sender.export, turn)] if turn.attaches_export else []
        return parts

    @contextmanager
    def typing(self, turn: Turn) -> Iterator[None]:
        api, done = _api_of(turn.bot_id), threading.Event()
        where = _where(turn.user.external_id, turn.payload.get("route", {}))

        def keep_showing() -> None:
            with suppress(TelegramError):  # a reply needs no indicator, and a 429 asks for fewer requests
                while not done.is_set():
                    api.call("sendChatAction", seconds=5, action="typing", **where)
                    done.wait(_TYPING_SECONDS)

        if not turn.user.outgoing.filter(state=Outgoing.State.PENDING, attempts__gt=0).exists():
            threading.Thread(target=keep_showing, name="typing", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def download(self, turn: Turn, file_id: str) -> tuple[str, bytes]:
        return _api_of(turn.bot_id).download(file_id)


class _Sender:
    def __init__(self, message: Outgoing) -> None:
        self._message = message
        self._api = _api_of(message.bot_id)

    def text(self, runs: list[Run], *, is_first: bool) -> None:
        # No preview: Telegram would fetch any address that a document talks the model into writing.
        send = partial(self._api.call, "sendMessage", link_preview_options={"is_disabled": True})
        if any(run.tags for run in runs):
            try:
                return self._to_chat(partial(send, text=to_html(runs), parse_mode="HTML"), quoting=is_first)
            except TelegramError as error:
                if error.code != 400 or not _BAD_MARKUP.search(str(error)):
                    raise
        return self._to_chat(partial(send, text=to_plain(runs)), quoting=is_first)

    def figure(self, image_id: int) -> None:
        for image in available_images(self._message.bot, [image_id]):  # none, if its document has gone since
            with image.file.open("rb") as file:
                content = file.read()
            name = f"figure{PurePosixPath(image.file.name or '').suffix}"
            caption = next(map(to_plain, split([Run(image.caption)], _LONGEST_CAPTION)), None)
            upload = partial(self._api.upload, filename=name, caption=caption)
            if photo := as_photo(content):
                try:
                    return self._to_chat(partial(upload, "sendPhoto", "photo", content=photo))
                except TelegramError as error:
                    if error.code != 400:
                        raise
            self._to_chat(partial(upload, "sendDocument", "document", content=content))
        return None

    def export(self, turn: Turn) -> None:
        content = json.dumps(export_person(turn.user), cls=DjangoJSONEncoder, ensure_ascii=False, indent=1).encode()
        self._to_chat(partial(self._api.upload, "sendDocument", "document", "export.json", content))

    def _to_chat(self, send: Callable[..., object], *, quoting: bool = False) -> None:
        message = self._message
        where = _where(message.address, message.route)
        if quoting and (reply_to := message.route.get("reply_to")):
            where["reply_parameters"] = {"message_id": reply_to, "allow_sending_without_reply": True}
        try:
            send(**where)
        except TelegramError as error:
            if error.code == 401 and (connection := TelegramConnection.objects.filter(bot=message.bot).first()):
                note_error(connection, str(error), is_failing=bool(connection.token))
            if not error.migrated_to:
                raise
            migrate_chat(message.bot, where["chat_id"], error.migrated_to)
            message.address, message.route = str(error.migrated_to), {}
            send(chat_id=error.migrated_to)


def _api_of(bot_id: int) -> BotApi:
    return BotApi(TelegramConnection.objects.filter(bot=bot_id).values_list("token", flat=True).first() or "")


def _where(address: str, route: dict[str, Any]) -> dict[str, Any]:
    return destination(address) | ({"message_thread_id": route["thread"]} if "thread" in route else {})


def without_citation(sent: str) -> str:
    return _CITATION.sub("", sent).rstrip()


def _citation(turn: Turn) -> str:
    language = turn.bot.language
    pages: dict[str, set[int]] = {}
    for source in turn.sources:
        pages.setdefault(source["document"], set()).update(filter(None, [source["page"]]))
    cited = [
        f"{name}, {_PAGE.say(language)} {', '.join(map(str, sorted(numbers)))}" if numbers else name
        for name, numbers in list(pages.items())[:_MOST_CITED_DOCUMENTS]
    ]
    return f"{_SOURCES.say(language)}: {'; '.join(cited)}"
