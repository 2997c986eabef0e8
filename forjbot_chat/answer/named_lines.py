"""Which rows and paragraphs a text speaks of."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from forjbot_chat.answer.figure_lines import Line
from forjbot_chat.answer.figures import Kind
from forjbot_core.search.codes import find_codes
from forjbot_core.search.text import fold, words

_MOST_LINES = 4
_STEM = 4  # letters; few enough to see "диск" in "150 дисков"
_SHORTEST_WORD = 3
_MOST_NAMESAKES = 3


def named_lines(text: str, lines: Sequence[Line], *, ignoring: Collection[str]) -> list[Line]:
    """Of the lines with an amount or a percentage, those that best account for the text's words, best first."""
    wanted = stems_of(text) | {code.term for code in find_codes(fold(text))}
    candidates = []
    for above, line in zip([None, *lines], lines, strict=False):
        if line.text not in ignoring and _has_operand(line):
            heading = above.text if above and not above.figures and not line.is_row else ""
            codes = {term for figure in line.figures for term in figure.terms}
            candidates.append((line, (stems_of(f"{heading} {line.text}") | codes) & wanted))
    spread = Counter(stem for _, stems in candidates for stem in stems)
    weights = {stem: math.log(1 + len(candidates) / count) for stem, count in spread.items()}
    least = math.log(1 + len(candidates) / _MOST_NAMESAKES)
    named: list[Line] = []
    while candidates and len(named) < _MOST_LINES:
        scores = [math.fsum(weights.get(stem, 0) for stem in stems) for _, stems in candidates]
        if max(scores) < least:
            break
        line, stems = candidates.pop(scores.index(max(scores)))
        named.append(line)
        # A word names one line, or every row of a brand would follow the first.
        weights = {stem: weight for stem, weight in weights.items() if stem not in stems}
    return named


def _has_operand(line: Line) -> bool:
    return any(figure.kind in (Kind.MONEY, Kind.NUMBER, Kind.PERCENT) for figure in line.figures)


def stems_of(text: str) -> set[str]:
    return {
        word if word[0].isdigit() else word[:_STEM].rstrip("аеиоуыюя")
        for word in words(fold(text))
        if len(word) >= (2 if word[0].isdigit() else _SHORTEST_WORD)
    }
