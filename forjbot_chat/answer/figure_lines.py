"""Reads a text's figures line by line, giving a table's cells what their header says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat

from forjbot_chat.answer.figures import Figure, Kind, read_figures
from forjbot_core.language import money

_BARE = (Kind.NUMBER, Kind.COUNT)
_RULE = re.compile(r"[\s|:-]+")
_LIST_MARK = re.compile(r"\s*(?:\d{1,3}[.)]|[-*•—–])\s")


@dataclass(frozen=True)
class Line:
    text: str
    figures: list[Figure]
    prices: list[Figure]  # those that may be money, each in the currency that its line or table suggests
    is_row: bool = False


@dataclass(frozen=True)
class _Column:
    currency: str = ""
    is_price: bool = False
    never_price: bool = False


def read_lines(text: str) -> Iterator[Line]:
    columns: list[_Column] = []
    table_currency = ""
    for line in text.splitlines():
        if "|" not in line:
            columns = []
            mark = _LIST_MARK.match(line)
            figures = read_figures(line[mark.end() if mark else 0 :])
            yield Line(line, figures, _prices(figures, money.sole_currency(line) if figures else ""))
        elif not _RULE.fullmatch(line):
            cells = line.split("|")
            read = [read_figures(cell) for cell in cells]
            if not columns or _is_header(line, read):
                columns, table_currency = list(map(_column, cells)), money.sole_currency(line)
                yield _row(line, read, [], table_currency)
            else:
                yield _row(line, read, columns, money.sole_currency(line) or table_currency)


def _is_header(line: str, read: list[list[Figure]]) -> bool:
    """Of a table that follows another with no line between."""
    return not any(read) and bool(money.sole_currency(line) or money.PRICE_WORD.search(line))


def _column(label: str) -> _Column:
    currency = money.sole_currency(label)
    is_price = bool(currency or money.PRICE_WORD.search(label))
    return _Column(currency, is_price, not is_price and bool(money.NOT_A_PRICE_LABEL.search(label)))


def _row(line: str, read: list[list[Figure]], columns: list[_Column], currency: str) -> Line:
    figures: list[Figure] = []
    prices: list[Figure] = []
    for cell, column in zip(read, chain(columns, repeat(_Column())), strict=False):
        if column.is_price:
            cell = [_as_money(figure, column.currency) for figure in cell]
        figures += cell
        prices += _prices([figure for figure in cell if figure.currency or not column.never_price], currency)
    return Line(line, figures, prices, is_row=True)


def _as_money(figure: Figure, currency: str) -> Figure:
    if figure.kind not in (*_BARE, Kind.MONEY):
        return figure
    return replace(figure, kind=Kind.MONEY, currency=figure.currency or currency)


def _prices(figures: list[Figure], currency: str) -> list[Figure]:
    return [
        replace(figure, currency=figure.currency or currency)
        for figure in figures
        if figure.kind in (*_BARE, Kind.MONEY)
    ]
