"""One spelling for text, whatever program wrote it."""

import re
import unicodedata

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_COMPATIBILITY_FORMS = re.compile(
    "[\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff0e]"
)  # ligatures, wide ASCII


def clean_line(text: str) -> str:
    """The text on one line, with single spaces."""
    if not (text.isascii() and text.isprintable()):
        text = _INVISIBLE.sub("", _TERMINAL_COLOURS.sub("", text)).replace("\u2011", "-")
        text = _COMPATIBILITY_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def clean_text(text: str) -> str:
    """Like `clean_line`, keeping the line breaks."""
    return "\n".join(line for line in map(clean_line, text.splitlines()) if line)


def superscript(text: str) -> str:
    """Keeps 10² and a footnote mark after a price from reading as more digits."""
    return text.translate(_SUPERSCRIPTS)
