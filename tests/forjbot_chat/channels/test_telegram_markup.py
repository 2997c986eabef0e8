import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forjbot_chat.channels.telegram.markup import Run, from_markdown, to_html, to_plain
from forjbot_chat.channels.telegram.splitting import split, utf16_length
from tests.support.fake_telegram import visible_text


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**bold** and _slanted_ and ~~gone~~", "<b>bold</b> and <i>slanted</i> and <s>gone</s>"),
        ("AB_12_X at <5 бар & *unclosed", "AB_12_X at &lt;5 бар &amp; *unclosed"),
        ("20*30*40 mm", "20*30*40 mm"),
        ('<a href="tg://user?id=1">me</a>', '&lt;a href="tg://user?id=1"&gt;me&lt;/a&gt;'),
        ("# Price\n\n- one\n  - inner\n- two", "<b>Price</b>\n\n• one\n   • inner\n• two"),
        ("3. third\n7. seventh", "3. third\n7. seventh"),
        ("```py\nif a < b: **x**\n```", "<pre>if a &lt; b: **x**</pre>"),
        ("**see `AB`**", "<b>see </b><code>AB</code>"),
        ("> a\n> > b", "<blockquote>a\n\nb</blockquote>"),
        ("| Pump | Price |\n|---|---|\n| AB | 45 |", "<b>Pump</b> | <b>Price</b>\nAB | 45"),
        ("[site](https://shop.test/?a=1&b=2)", '<a href="https://shop.test/?a=1&amp;b=2">site</a>'),
        ("[me](tg://user?id=1)", "me (tg://user?id=1)"),
        ("[1]: https://shop.test", "[1]: https://shop.test"),
        ("#", "#"),
    ],
)
def test_markdown_becomes_telegrams_html(markdown, html):
    assert to_html(from_markdown(markdown)) == html


def test_plain_text_keeps_a_links_address():
    assert to_plain(from_markdown("**[site](https://shop.test)**")) == "site (https://shop.test)"


def test_a_style_carries_over_a_cut_which_falls_between_paragraphs():
    runs = from_markdown(f"{'word ' * 14}\n\n**{'bold ' * 30}end**")
    first, *rest = map(to_html, split(runs, 100))
    assert first == ("word " * 14).strip()
    assert len(rest) == 2 and all(re.fullmatch(r"<b>bold[a-z ]+(bold|end)</b>", part) for part in rest)


def test_characters_outside_the_basic_plane_count_twice():
    assert [len(to_plain(part)) for part in split([Run("🙂" * 3000)])] == [2048, 952]


PIECES = [
    "*",
    "**",
    "_",
    "`",
    "```",
    "\n",
    "\n\n",
    " ",
    "> ",
    "- ",
    "# ",
    "<b>",
    "&",
    "[",
    "](https://a.test)",
    "|",
    "я",
    "🙂",
    "word",
]


@given(st.lists(st.sampled_from(PIECES), max_size=200).map("".join), st.integers(80, 300))
def test_any_reply_gives_valid_parts_that_fit_and_lose_no_character(markdown, limit):
    runs = from_markdown(markdown)
    parts = split(runs, limit)
    shown = [visible_text(to_html(part)) for part in parts]
    assert all(text.strip() for text in shown)
    assert all(max(utf16_length(to_html(part)), utf16_length(to_plain(part))) <= limit for part in parts)
    assert "".join("".join(shown).split()) == "".join("".join(run.text for run in runs).split())
