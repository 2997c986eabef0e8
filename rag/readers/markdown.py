"""Markdown, by way of HTML."""

import re

from markdown_it import MarkdownIt

from rag.readers.blocks import Paragraph, Reading
from rag.readers.decoding import decode
from rag.readers.html import add_html

_FRONT_MATTER = re.compile(r"---\n(\w[\w-]*:.*?)\n---\n", re.DOTALL)
_HTML_TAG = re.compile(
    r"<(?!!--|/?(?:a|b|i|u|s|p|br|hr|em|strong|code|pre|sub|sup|kbd|img|div|span|center|details|summary|h[1-6]"
    r"|ul|ol|li|table|thead|tbody|tr|td|th|figure|figcaption|picture|source|script|style)[\s/>])",
    re.IGNORECASE,
)


def _known_html_only(_renderer: object, tokens: list, index: int, *_: object) -> str:
    """`<your name>` is a placeholder that the reader should see, not a tag."""
    return _HTML_TAG.sub("&lt;", tokens[index].content)


def _emphasis(_renderer: object, tokens: list, index: int, *_: object) -> str:
    """The stars of `20*30*40` are multiplication signs."""
    before, after = tokens[index - 1].content[-1:], tokens[min(index + 1, len(tokens) - 1)].content[:1]
    return tokens[index].markup if index and before.isalnum() and after.isalnum() else ""


_PARSER = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
for _rule in ("html_inline", "html_block"):
    _PARSER.add_render_rule(_rule, _known_html_only)
for _rule in ("em_open", "em_close"):
    _PARSER.add_render_rule(_rule, _emphasis)


def read(reading: Reading) -> None:
    text = decode(reading.path.read_bytes(), reading.warn)
    if front_matter := _FRONT_MATTER.match(text):
        reading.blocks.append(Paragraph(front_matter[1]))
        text = text[front_matter.end() :]
    add_html(_PARSER.render(text), reading)
