"""Product codes: `AB-1234`, `ab1234`, `AB 1234` and the Cyrillic `АВ-1234` all give the term `#ab1234`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from forjbot_core.search.text import MAX_WORD_LENGTH, PIECE

MAX_PIECES = 5
MAX_SPACED_LETTERS = 4
JOINERS = frozenset(["", *"-‐‑‒–—−_./"])
DIGIT = re.compile(r"\d")
# Look-alikes first, then the remaining letters by sound.
AS_LATIN = str.maketrans("авекмнорстухбгдзилпф", "abekmhopctyxbgdzilpf", ".,")


@dataclass(frozen=True)
class Code:
    term: str
    # The term shared by codes that start with the same letters; empty for one that starts with a digit.
    family: str
    digits: int
    # Written as only a code is: in one piece, or with its letters in capitals. "May 2024" is not.
    evident: bool


def find_codes(folded: str) -> list[Code]:
    """Every run of adjacent pieces that could be a code, so that all ways of spacing one share a term."""
    if not DIGIT.search(folded):
        return []
    pieces = list(PIECE.finditer(folded))
    return [
        code for start in range(len(pieces) - 1) for code in _codes_from(folded, pieces[start : start + MAX_PIECES])
    ]


def _codes_from(text: str, pieces: list[re.Match[str]]) -> Iterator[Code]:
    first = pieces[0].group()
    joined, spaced = first, False
    for before, piece in pairwise(pieces):
        gap = text[before.end() : piece.start()]
        if gap not in JOINERS:
            if (gap != " " and gap.strip(" ") not in JOINERS) or not _may_be_spaced(before.group(), piece.group()):
                return
            spaced = True
        joined += piece.group()
        if digits := sum(map(str.isdigit, joined)):
            family = "" if first[0].isdigit() else f"{_latin(first)}#"
            yield Code(f"#{_latin(joined)}", family, digits, evident=not spaced or joined.isupper())


def _may_be_spaced(left: str, right: str) -> bool:
    letters = [piece for piece in (left, right) if not piece[0].isdigit()]
    return len(letters) == 1 and len(letters[0]) <= MAX_SPACED_LETTERS


def _latin(text: str) -> str:
    return text.lower().translate(AS_LATIN)[:MAX_WORD_LENGTH]
