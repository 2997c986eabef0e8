"""A PDF strikes text out by drawing a line over it. An old price must not read as the price."""

from bisect import bisect_left

from rag.readers.layout.geometry import Box, Span


def mark_struck_words(spans: list[Span], rules: list[Box]) -> None:
    across = sorted((rule for rule in rules if rule.width > rule.height), key=lambda rule: rule.middle)
    levels = [rule.middle for rule in across]
    for span in spans if across else []:
        first, after = (bisect_left(levels, span.top + share * span.height) for share in (0.3, 0.7))
        for rule in across[first:after] if not span.floats else []:
            _mark(span, rule)


def _mark(span: Span, rule: Box) -> None:
    """A line that runs on past the words is a border or a part of a drawing."""
    words = span.words
    struck = [i for i, word in enumerate(words) if rule.x0 < (word.x0 + word.x1) / 2 < rule.x1]
    if not struck or words[struck[0]].text.startswith("~~"):
        return
    first, last = struck[0], struck[-1]
    if max(abs(words[first].x0 - rule.x0), abs(words[last].x1 - rule.x1)) < 0.6 * span.size:
        words[first] = words[first]._replace(text="~~" + words[first].text)
        words[last] = words[last]._replace(text=words[last].text + "~~")
