"""What a Telegram message replies to, quotes or links to."""

from collections.abc import Iterator
from typing import Any

from forjbot_chat.channels.telegram.send import without_citation
from forjbot_chat.channels.telegram.updates import Message, Party, rich_text

_LONGEST_QUOTATION = 2000
_MOST_LINKS = 5
_LONGEST_LINK_WORDS = 100
_LONGEST_ADDRESS = 400


def references_of(message: Message, own_account_id: str) -> list[dict[str, str]]:
    links = dict.fromkeys(
        f"{_cut(' '.join(words.split()), _LONGEST_LINK_WORDS)}: {_cut(address, _LONGEST_ADDRESS)}"
        for words, address in _links(message)
    )
    kind, quoted = _quotation(message, own_account_id)
    references = [{"kind": kind, "text": _cut(quoted, _LONGEST_QUOTATION)}] if quoted else []
    return references + [{"kind": "link", "text": link} for link in list(links)[:_MOST_LINKS]]


def quoted_writer(message: Message) -> Party | None:
    return message.external_reply.origin.sender_user if message.external_reply else message.answered


def _quotation(message: Message, own_account_id: str) -> tuple[str, str]:
    """A quote stands alone: the rest of its message is what the person chose to leave out."""
    replied = message.reply_to_message
    if message.quote:
        kind, text = "quote", message.quote.text.strip()
    elif message.external_reply:  # its text comes only as a quote
        kind, text = "reply", message.external_reply.gist
    else:
        kind, text = "reply", replied.gist if replied and not replied.forum_topic_created else ""
    writer = quoted_writer(message)
    return kind, without_citation(text) if writer and str(writer.id) == own_account_id else text


def _links(message: Message) -> Iterator[tuple[str, str]]:
    for text, entities in ((message.text, message.entities), (message.caption, message.caption_entities)):
        units = text.encode("utf-16-le")  # Telegram counts in these
        for link in (entity for entity in entities if entity.type == "text_link" and entity.url):
            yield units[2 * link.offset : 2 * (link.offset + link.length)].decode("utf-16-le", "ignore"), link.url
    yield from _rich_links(message.rich_message)


def _rich_links(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict) and node.get("type") == "url" and isinstance(node.get("url"), str):
        yield rich_text(node.get("text"), ""), node["url"]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _rich_links(child)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
