"""Words that a question means without using them: "сколько стоит?" is answered by a column named "Цена"."""

import re

from forjbot_core.search.text import fold

_IMPLIED = {
    re.compile(fold(asking).lower()): fold(meant).split()
    for asking, meant in {
        r"\b(?:сколько\b.*\bсто[ия]т|почем|цена|цену|цены|стоимость)\b": "цена стоимость стоит",
        r"\b(?:how much (?:is|are|for)|costs?|prices?)\b": "price cost",
        r"\b(?:quanto(?: \w+){0,3} (?:custam?|sai|fica)|preços?)\b": "preço valor custa",
    }.items()
}


def implied_words(question: str) -> list[str]:
    folded = fold(question).lower()
    return [word for asking, meant in _IMPLIED.items() if asking.search(folded) for word in meant]
