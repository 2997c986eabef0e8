"""Mends words that PDFium takes apart. Each character keeps its index, so a dropped break becomes `JOINED`."""

import re
from collections.abc import Callable
from itertools import pairwise

from rag.readers.layout.geometry import Box

JOINED = "\u200b"
Measure = Callable[[int], Box]

_BREAK = re.compile(r"(?<=\S) ?\r\n ?(?=\S)")
_STUB_LINE = re.compile(r"\n\S\r")
_SPACED_LETTERS = re.compile(r"(?<!\S)[^\W\d](?: [^\W\d]){4,}(?!\S)")


def mend(text: str, measure: Measure) -> str:
    if len(_STUB_LINE.findall(text)) > 2:
        text = _BREAK.sub(lambda match: _true_break(match, measure), text)
    return _SPACED_LETTERS.sub(lambda match: _closed_up(match, measure), text)


def _true_break(match: re.Match[str], measure: Measure) -> str:
    """PDFium takes some pages for vertical writing, and then ends a line after every letter."""
    before, after = measure(match.start() - 1), measure(match.end())
    gap, height = after.x0 - before.x1, before.height
    if abs(after.bottom - before.bottom) > 0.1 * height or not -0.25 * height < gap < 0.6 * height:
        return match[0]
    return (JOINED if gap < 0.12 * height else " ") * len(match[0])


def _closed_up(match: re.Match[str], measure: Measure) -> str:
    """In a s p a c e d heading, only the wider gaps divide words."""
    boxes = [measure(index) for index in range(match.start(), match.end(), 2)]
    gaps = [right.x0 - left.x1 for left, right in pairwise(boxes)]
    widest = min(min(gaps) + 0.12 * boxes[0].height, 0.45 * boxes[0].height)
    return match[0][0] + "".join(
        (JOINED if gap < widest else " ") + letter for gap, letter in zip(gaps, match[0][2::2], strict=True)
    )
