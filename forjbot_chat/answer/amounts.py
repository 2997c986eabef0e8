"""An amount, with its currency, or a code in a reply must come from what the model was given, or simple arithmetic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property

from forjbot_chat.answer import arithmetic
from forjbot_chat.answer.figure_lines import Line, read_lines
from forjbot_chat.answer.figures import Figure, Kind, digits_term
from forjbot_chat.answer.mixed_up_prices import mixed_up_prices
from forjbot_chat.answer.named_lines import named_lines
from forjbot_core.language.money import SUBTRACTION, counts_in_words
from forjbot_core.language.sounds import sound_keys
from forjbot_core.search.codes import find_codes
from forjbot_core.search.text import fold

_AMOUNTS = (Kind.MONEY, Kind.NUMBER)
# Among many operands nearly any number is some sum, so only this many of each origin count.
_MOST_SHOWN = 5
_MOST_AT_HAND = 4
_MOST_NAMED = 6
_MOST_FACTORS = 3
_LARGEST_QUANTITY = 1000
_LONGEST_LIST = 30
_DIGIT_RUN = re.compile(r"\d(?:[ ().‐‑–-]{0,2}\d){6,}")
_LOCAL_PHONE_LENGTHS = (7, 8, 9)


def unsupported(
    reply: str, given: Sequence[str], at_hand: Sequence[str] = (), *, only_money: bool = False
) -> list[str]:
    """The reply's amounts and codes that have no support, as written, each once.

    `at_hand` is the last few messages, oldest first. They count as given, and arithmetic may use their numbers.
    """
    lines = list(read_lines(reply))
    kinds = (Kind.MONEY,) if only_money else (*_AMOUNTS, Kind.CODE)
    claims = [(figure, line) for line in lines for figure in line.figures if figure.kind in kinds]
    if not claims:
        return []
    known = _Known(list(dict.fromkeys([*given, *at_hand])))
    mixed_up = mixed_up_prices(lines, known.lines)
    supported = [known.holds(figure) and id(figure) not in mixed_up for figure, _ in claims]
    calculator = _Calculator(reply, lines, at_hand, known)
    for _ in range(2):  # a total may stand before the subtotals that it adds up
        for at, (figure, line) in enumerate(claims):
            if not supported[at] and figure.kind in _AMOUNTS:
                above, below = (
                    [claims[near][0] for near in side if supported[near] and claims[near][0].kind in _AMOUNTS]
                    for side in (range(at)[-_LONGEST_LIST:], range(at + 1, len(claims))[:_LONGEST_LIST])
                )
                supported[at] = calculator.derives(figure, line, above, below)
    return list(dict.fromkeys(figure.written for (figure, _), ok in zip(claims, supported, strict=True) if not ok))


def values_in(text: str) -> set[Decimal | str]:
    """The text's numbers, and its codes and phone numbers as `#ab1234`. Dates, times and list numbers are left out."""
    figures = _figures(read_lines(text))
    numbers = {figure.value for figure in figures if figure.kind is not Kind.CODE}
    return {*numbers, *(term for figure in figures for term in figure.terms)}


class _Known:
    """What the given texts hold."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self.lines = [line for text in texts for line in read_lines(text)]
        figures = _figures(self.lines)
        self.percentages = {figure.value for figure in figures if figure.kind is Kind.PERCENT}
        self._numbers = {figure.value for figure in figures}
        self._codes = [figure for figure in figures if figure.kind is Kind.CODE]
        self._terms = {term for figure in figures for term in figure.terms}
        self._currencies: dict[Decimal, set[str]] = defaultdict(set)
        for price in (price for line in self.lines for price in line.prices):
            self._currencies[price.value].update(filter(None, [price.currency]))

    def holds(self, figure: Figure) -> bool:
        if figure.kind is Kind.MONEY:
            return not figure.value or (figure.value in self._currencies and self.allows(figure.value, figure.currency))
        if figure.terms & self._terms or (figure.kind is Kind.NUMBER and figure.value in self._numbers):
            return True
        # A bare number may be a code without its letters.
        return not self._other_spellings.isdisjoint(figure.terms or [f"#{figure.written}"])

    def allows(self, value: Decimal, currency: str) -> bool:
        stated = self._currencies.get(value)
        return not currency or not stated or currency in stated

    @cached_property
    def _other_spellings(self) -> set[str]:
        terms = {f"#{digits}" for code in self._codes for digits in re.findall(r"\d+", code.written)}
        for text in [*self._texts, *(_in_latin(code.written) for code in self._codes)]:
            terms.update(code.term for code in find_codes(fold(text)))
            terms.update(map(digits_term, _DIGIT_RUN.findall(text)))
        phones = [term for term in terms if term[1:].isdigit() and len(term) > 10]
        return terms | {f"#{phone[-length:]}" for phone in phones for length in _LOCAL_PHONE_LENGTHS}


class _Calculator:
    """Chooses the operands: what the reply or the last messages show, and the lines that they name."""

    def __init__(self, reply: str, lines: list[Line], at_hand: Sequence[str], known: _Known) -> None:
        self._reply, self._lines, self._at_hand, self._known = reply, lines, at_hand, known
        self._recent = [line for text in reversed(at_hand) for line in read_lines(text)]
        self._line_quantities: dict[int, list[Decimal]] = {}

    def derives(self, claim: Figure, line: Line, above: list[Figure], below: list[Figure]) -> bool:
        operands = [*[*reversed(above), *below][:_MOST_SHOWN], *self._operands]
        if id(line) not in self._line_quantities:
            self._line_quantities[id(line)] = _first([*_quantities([line]), *self._quantities])
        quantities = self._line_quantities[id(line)]
        for currency in [claim.currency] if claim.currency else {figure.currency for figure in operands} - {""} or {""}:
            values = set(self._in(currency, operands)) - {claim.value}  # another row's price is no proof
            if (
                arithmetic.follows(claim.value, values, quantities, self._percentages, mixed_signs=self._subtracts)
                or arithmetic.is_total(claim.value, self._in(currency, above))
                or arithmetic.is_total(claim.value, self._in(currency, below[::-1]))
                or (claim.rough and arithmetic.is_near(claim.value, values))
            ):
                return True
        return False

    def _in(self, currency: str, figures: list[Figure]) -> list[Decimal]:
        return [
            figure.value
            for figure in figures
            if (figure.currency == currency if figure.currency else self._known.allows(figure.value, currency))
        ]

    @cached_property
    def _subtracts(self) -> bool:
        """Among prices that all end in 90, so does a + b - c: it counts only if the wording suggests it."""
        return bool(SUBTRACTION.search(self._reply))

    @cached_property
    def _named(self) -> list[Line]:
        text = "\n".join([self._reply, *self._at_hand])
        return named_lines(text, self._known.lines, ignoring={line.text for line in self._recent})

    @cached_property
    def _operands(self) -> list[Figure]:
        if len(everything := _amounts(self._known.lines)) <= _MOST_AT_HAND:
            return everything
        return [*_amounts(self._recent)[:_MOST_AT_HAND], *_amounts(self._named)[:_MOST_NAMED]]

    @cached_property
    def _quantities(self) -> list[Decimal]:
        return _first(_quantities([*self._lines, *self._recent]))

    @cached_property
    def _percentages(self) -> list[Decimal]:
        """Those that the reply or the last messages show, if any: they say which one is meant."""
        shown, named = (
            [figure.value for figure in _figures(lines) if figure.kind is Kind.PERCENT]
            for lines in ([*self._lines, *self._recent], self._named)
        )
        return _first(value for value in shown or named if value in self._known.percentages)


def _in_latin(code: str) -> str:
    """A reply in English writes НД-750 as ND-750."""
    return re.sub("[а-яё]+", lambda letters: min(sound_keys(letters[0])), code.lower())


def _figures(lines: Iterable[Line]) -> list[Figure]:
    return [figure for line in lines for figure in line.figures]


def _amounts(lines: Iterable[Line]) -> list[Figure]:
    prices = (price for line in lines for price in line.prices if price.kind in _AMOUNTS and not price.terms)
    return list({(price.value, price.currency): price for price in prices}.values())


def _quantities(lines: Sequence[Line]) -> list[Decimal]:
    """A number with a unit, or in words, is more surely a quantity than a bare one."""
    figures = _figures(lines)
    counts = [figure.value for figure in figures if figure.kind is Kind.QUANTITY]
    counts += [Decimal(count) for line in lines for count in counts_in_words(line.text)]
    counts += [figure.value for figure in figures if figure.kind in (Kind.COUNT, *_AMOUNTS) and not figure.currency]
    return [count for count in counts if count not in (0, 1) and count <= _LARGEST_QUANTITY]


def _first(values: Iterable[Decimal]) -> list[Decimal]:
    return list(dict.fromkeys(values))[:_MOST_FACTORS]
