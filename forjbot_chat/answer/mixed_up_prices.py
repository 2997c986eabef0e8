"""Finds one row's price put beside another row's code. In a long list, most plausible prices are some row's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from forjbot_chat.answer.figure_lines import Line
from forjbot_chat.answer.figures import Figure, Kind
from forjbot_chat.answer.named_lines import stems_of
from forjbot_core.language.money import PRICE_WORD

# Any other word, as in "HR2470 is sold out, others start at 4290", may change the subject.
_ONLY_A_LINK = re.compile(rf"(?:[\s*`):|—–-]|{PRICE_WORD.pattern})*", re.IGNORECASE)
_LONGEST_NAME = 100
_MOST_ROWS = 20


def mixed_up_prices(reply: Sequence[Line], given: Sequence[Line]) -> set[int]:
    """The `id` of each such figure of the reply."""
    by_code: dict[str, list[Line]] = defaultdict(list)
    by_price: dict[Decimal, list[Line]] = defaultdict(list)
    for line in given:
        for value in {price.value for price in line.prices}:
            by_price[value].append(line)
        if line.is_row and any(figure.kind is Kind.MONEY for figure in line.figures):
            for term in {term for figure in line.figures for term in figure.terms}:
                by_code[term].append(line)
    found = set()
    for name, code, price in (priced for line in reply for priced in _priced_codes(line)):
        own = [row for term in code.terms for row in by_code[term][: _MOST_ROWS + 1]]
        holders = by_price[price.value]
        if 0 < len(own) <= _MOST_ROWS and len(holders) <= _MOST_ROWS:
            # "A battery for HR2470: 4290" speaks of the battery's row.
            other_words = stems_of(name).difference(*(stems_of(row.text) for row in own))
            if all(row.is_row and row not in own and not other_words & stems_of(row.text) for row in holders):
                found.add(id(price))
    return found


def _priced_codes(line: Line) -> Iterator[tuple[str, Figure, Figure]]:
    """Each amount that directly follows a code: the words before it, the code, and the amount."""
    previous, end = None, 0
    for figure in line.figures:
        start = line.text.find(figure.written, end)
        is_amount = figure.kind in (Kind.MONEY, Kind.NUMBER) and not figure.terms
        if previous and previous.terms and is_amount and _ONLY_A_LINK.fullmatch(line.text, end, start):
            yield line.text[max(0, end - _LONGEST_NAME) : end], previous, figure
        previous, end = figure, start + len(figure.written)
