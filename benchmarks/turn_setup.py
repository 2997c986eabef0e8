"""A bot with documents, and a person with a history, a summary and facts."""

import json
from itertools import chain
from pathlib import Path

from django.core.files.base import ContentFile
from django.db import connection

from forjbot_core.models import ApiKey, BotConfig
from forjbot_core.people import ensure_person
from forjbot_core.search import embed_missing
from memory.facts.edit import add_fact
from memory.history import NewMessage, append_messages
from memory.models import Conversation, Message, UserFact
from rag.ingest import add_document
from rag.models import Chunk
from rag.reading import attempt

FACTS = 30


def furnish(passages: Path, locomo: Path) -> tuple[str, list[str]]:
    """The bot's key, and questions about the documents and about the history in turn."""
    bot = BotConfig.objects.create(slug="bench", name="Bench")
    text = "\n\n".join(f"# Passage {number}\n\n{body}" for number, body in enumerate(_texts(passages / "corpus.jsonl")))
    attempt(add_document(bot, "passages.md", ContentFile(text.encode())).pk)

    sample = json.loads(locomo.read_text())[0]
    dialogue, person = sample["conversation"], ensure_person(bot, "reader")
    lines = [line for session in dialogue.values() if isinstance(session, list) for line in session]
    own = [line["text"] for line in lines if line["speaker"] == dialogue["speaker_a"]]
    append_messages(
        person,
        [
            NewMessage("user" if line["text"] in own else "assistant", line["text"], speaker=line["speaker"])
            for line in lines
        ],
    )
    for number, said in enumerate(own[:FACTS]):
        add_fact(person, f"topic_{number}", said[:80])
    Conversation.objects.update_or_create(user=person, defaults={"summary": " ".join(own[:10])})
    for model in (Chunk, Message, UserFact):
        embed_missing(model)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    pairs = zip(_texts(passages / "queries.jsonl"), (item["question"] for item in sample["qa"]), strict=False)
    return ApiKey(bot=bot).issue(), list(chain.from_iterable(pairs))


def _texts(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_text().splitlines()]
