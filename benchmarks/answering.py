"""What the benchmarks of answers share: a bot that holds a folder, and the request that its model would get."""

import argparse
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from django.core.management import call_command

from tests.support.fake_llm import FakeLLM

if TYPE_CHECKING:
    from forjbot_core.models import BotConfig

Messages = list[dict[str, Any]]


def add_home_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--home", type=Path, help="keep the installation here; a rerun reads only changed files")
    parser.add_argument("--reread", action="store_true", help="read all files again, as after changing a reader")


def bot_holding(folder: Path, slug: str, language: str, reread: bool) -> "BotConfig":
    """A bot whose documents are exactly the folder's, all searchable."""
    from forjbot_core.models import BotConfig
    from rag.folders import named_files
    from rag.ingest import delete_documents
    from rag.models import Document

    bot, _ = BotConfig.objects.update_or_create(slug=slug, defaults={"name": slug, "language": language})
    delete_documents(Document.objects.filter(bot=bot).exclude(name__in=[name for name, _ in named_files(folder)]))
    call_command("ingest", slug, str(folder), force=reread, stdout=io.StringIO())
    return bot


def no_model() -> AbstractContextManager[Any]:
    return patch.dict(os.environ, FORJBOT_LLM_URL="")


@contextmanager
def scripted_model() -> Iterator[FakeLLM]:
    with FakeLLM() as model:
        named = {"FORJBOT_LLM_URL": model.url, "FORJBOT_LLM_MODEL": "scripted", "FORJBOT_LLM_KEY": ""}
        with patch.dict(os.environ, named):
            yield model


def first_request(
    model: FakeLLM, bot: "BotConfig", turns: Sequence[str], history: Sequence[tuple[str, str]] = ()
) -> Messages:
    """The messages of the last turn's first request; none if the bot answered without its model."""
    from forjbot_chat.rehearsal import rehearse

    # A turn may make any number of requests, so those of the earlier turns are counted by themselves.
    model.requests.clear()
    rehearse(bot, turns[:-1], history)
    earlier = len(model.requests)
    model.requests.clear()
    rehearse(bot, turns, history)
    return model.requests[earlier]["messages"] if len(model.requests) > earlier else []


def text_of(messages: Messages) -> str:
    return "\n".join(message["content"] or "" for message in messages)


def characters(messages: Messages) -> int:
    return sum(len(message["content"] or "") for message in messages)


def mean_characters(requests: Sequence[Messages]) -> str:
    """A turn that made no request is left out, or it would flatter the mean."""
    sizes = [characters(messages) for messages in requests if messages]
    return f"{sum(sizes) / len(sizes):,.0f}" if sizes else "–"
