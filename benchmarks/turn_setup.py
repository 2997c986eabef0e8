"""A bot with documents, and a person with a history, a summary and facts."""

from itertools import chain
from pathlib import Path

from django.core.files.base import ContentFile
from django.db import connection

from benchmarks.beir import read_texts
from benchmarks.locomo_data import read_conversations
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
    text = "\n\n".join(f"# Passage {number}\n\n{body}" for number, body in enumerate(read_texts(passages, "corpus")))
    attempt(add_document(bot, "passages.md", ContentFile(text.encode())).pk)

    conversation, person = read_conversations(locomo)[0], ensure_person(bot, "reader")
    lines = conversation.messages
    append_messages(person, [NewMessage(line["role"], line["text"], speaker=line["speaker"]) for line in lines])
    own = [line["text"] for line in lines if line["role"] == "user"]
    for number, said in enumerate(own[:FACTS]):
        add_fact(person, f"topic_{number}", said[:80])
    Conversation.objects.update_or_create(user=person, defaults={"summary": " ".join(own[:10])})
    for model in (Chunk, Message, UserFact):
        embed_missing(model)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    pairs = zip(read_texts(passages, "queries"), (item.text for item in conversation.questions), strict=False)
    return ApiKey(bot=bot).issue(), list(chain.from_iterable(pairs))
