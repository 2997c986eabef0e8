import pytest

from forjbot_core.search import SearchQuery
from rag.retrieve import best_excerpt

PRICES = "Артикул;Товар;Цена\nAB-1234;Насос садовый;4500\nAB-1243;Насос дренажный;6100\nAB-12345;Кран шаровой;700\n"
CATALOGUE = "Цены на март\nAB-1234 — 4500 руб.\nГарантия два года.\nAB-1243 — 6100 руб.\nAB-12345 — 700 руб.\n"


def quoted_prices(document, question):
    excerpt = best_excerpt(document.chunks.get(), SearchQuery.build(question))
    return [price for price in ("4500", "6100", "700") if price in excerpt]


@pytest.mark.parametrize(
    ("question", "prices"),
    [
        ("сколько стоит ab1234?", ["4500"]),
        ("насос АВ-1243", ["6100"]),
        ("AB 12345", ["700"]),
        ("цена дренажного насоса", ["6100"]),
        ("какие есть насосы?", ["4500", "6100"]),
        ("цены", ["4500", "6100", "700"]),
    ],
)
def test_only_the_rows_asked_about_are_quoted(ingested, question, prices):
    assert quoted_prices(ingested("a.csv", PRICES), question) == prices


def test_a_typed_catalogue_is_quoted_without_the_neighbours(ingested):
    excerpt = best_excerpt(ingested("a.txt", CATALOGUE).chunks.get(), SearchQuery.build("AB-1234"))
    assert excerpt == "Цены на март\nAB-1234 — 4500 руб.\nГарантия два года."
