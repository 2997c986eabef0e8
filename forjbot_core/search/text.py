"""Splits text into normalised words. Documents and questions go through the same steps."""

import re
import unicodedata

from forjbot_core.text import storable

MAX_WORD_LENGTH = 48

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
# Drops accents and the dots of ё, but keeps the breve of й, which makes another letter.
ACCENTS = re.compile("[\u0300-\u0305\u0307-\u036f]|(?<![иИ])\u0306")
UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u9fff"
# A number with its decimals, one ideograph, or a run of letters.
PIECE = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED_SCRIPTS}]|[^\W\d_{UNSPACED_SCRIPTS}]+")
GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


def fold(text: str) -> str:
    """Removes the differences that people do not type consistently, except case."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", INVISIBLE.sub("", storable(text)).replace("№", " ").replace("™", " "))
    return unicodedata.normalize("NFC", ACCENTS.sub("", decomposed))


def words(folded: str) -> list[str]:
    return [
        _number(piece) if piece[0].isdigit() else piece[:MAX_WORD_LENGTH] for piece in PIECE.findall(folded.lower())
    ]


def _number(piece: str) -> str:
    separator = "" if GROUPED_THOUSANDS.fullmatch(piece) else "."
    return piece.replace(",", ".").replace(".", separator)[:MAX_WORD_LENGTH]
