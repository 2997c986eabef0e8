import random

import pytest
from django.core.management import call_command
from django.utils import timezone

from forjbot_core.errors import InputError
from forjbot_core.search import SearchQuery
from rag import status
from rag.models import Document, Table, TableRow
from rag.rows import upgrade
from rag.rows.filtering import Condition, select_rows
from rag.rows.numbers import column_numbers
from rag.rows.sets import RowFinder
from rag.rows.showing import as_table, extent, row_numbers, rows_that_fit
from rag.vocabulary import holdings_of
from tests.support.documents import PRICE_LIST


def sets_for(bot, *messages):
    finder, subjects = RowFinder(bot, holdings_of(bot)), []
    for query in map(SearchQuery.build, messages):
        subjects = finder.subjects(query, next(iter(subjects), None))
    return [found for subject in subjects for found in finder.best_rows(subject, query)]


def codes_for(bot, *messages):
    return [row.cells[0] for found in sets_for(bot, *messages) for row in found.rows]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1 250,50", "от 300 ₽", "R$ 1.299,90", "договорная"], [1250.5, 300, 1299.9, None]),
        (["1.250", "980"], [1250, 980]),
        (["1.250", "0.5"], [1.25, 0.5]),
        (["2–3", "-5", "00123", "1.2.2026", "٣"], [2, -5, None, None, 3]),
    ],
)
def test_a_columns_numbers(cells, numbers):
    assert column_numbers(cells) == numbers


def test_any_spelling_of_an_amount_gives_its_value():
    chance = random.Random(5)
    for _ in range(300):
        cents, (group, point) = chance.randrange(10**9), chance.choice([" ,", ".,", ",.", " .", "'."])
        written = f"{cents // 100:,}".replace(",", group) + f"{point}{cents % 100:02}"
        assert column_numbers([chance.choice(["{}", "R$ {}", "{} руб."]).format(written)]) == [cents / 100]


@pytest.mark.parametrize(
    ("messages", "codes"),
    [
        (["какие есть палатки"], ["TK-101", "TK-102", "TK-103"]),
        (["палатка tramp"], ["TK-101", "TK-103"]),
        (["палатки до 16 тыс"], ["TK-101", "TK-102"]),
        (["ветровка xl"], ["TK-201"]),
        (["ветровка размер м"], ["TK-203"]),
        (["кеды 43"], ["TK-301"]),  # and not the pair of which 43 are in stock
        (["kb 1005"], ["TK-401"]),
        (["горелка KB1006"], []),
        (["кеды 43", "а 44?"], ["TK-302"]),
        (["палатка tramp", "а naturehike?"], ["TK-102"]),
        (["палатка tramp", "а горелка?"], ["TK-401"]),
        (["палатка tramp", "все палатки"], ["TK-101", "TK-102", "TK-103"]),
    ],
)
def test_the_rows_that_a_message_names(bot, ingested, messages, codes):
    ingested("prices.csv", PRICE_LIST)
    assert codes_for(bot, *messages) == codes


def test_a_list_saved_another_way_gives_the_same_rows(bot, ingested):
    lines = PRICE_LIST.replace("8450", "8 450,00").replace(";", "\t").splitlines()
    ingested("prices.csv", "\r\n".join(["Прайс на весну", "", *lines[:4], "", *lines[4:]]).encode("cp1251"))
    [found] = sets_for(bot, "ПАЛАТКИ до 16000")
    assert [row.numbers[found.table.price_column] for row in found.rows] == [8450, 15990]
    assert row_numbers(found.rows) == "4–5"


def test_a_part_of_a_set_holds_its_ends_and_says_so(bot, ingested):
    chance = random.Random(2)
    prices = chance.sample(range(1000, 90_000), 300)
    ingested("a.csv", "Товар;Цена;Вес\n" + "\n".join(f"Рюкзак R{n};{price};{n + 1}" for n, price in enumerate(prices)))
    [found] = sets_for(bot, "рюкзаки")
    shown = rows_that_fit(found, 400)
    note, table = extent(found, len(shown)), as_table(found.table, shown)
    assert f"{len(shown)} of 300" in note and f"from {min(prices)} to {max(prices)}" in note
    assert all(part in table for part in (str(min(prices)), str(max(prices)), "R0 ", "R299 "))
    assert extent(found, len(rows_that_fit(found, 20_000))) == "The whole table."


def test_rows_follow_their_document(bot, other_bot, ingested):
    document = ingested("prices.csv", PRICE_LIST)
    ingested("theirs.csv", PRICE_LIST.replace("TK-", "ZZ-"), to=other_bot)
    ingested("old.csv", PRICE_LIST.replace("Горелка газовая", "Горелка старая").replace("TK-", "OLD-"))
    Document.objects.filter(name="old.csv").update(enabled=False)
    assert codes_for(bot, "горелка старая") == ["TK-401"]
    ingested("prices.csv", PRICE_LIST.replace("TK-401", "TK-409"))
    assert codes_for(bot, "горелка") == ["TK-409"]
    document.delete()
    assert codes_for(bot, "горелка") == []


def test_a_document_without_rows_gains_them_in_the_background(bot, ingested, run_jobs):
    document = ingested("prices.csv", PRICE_LIST)
    chunk_ids = set(document.chunks.values_list("pk", flat=True))
    Table.objects.all().delete()
    document.chunks.update(has_rows=False)
    Document.objects.update(rows_due_at=timezone.now())
    assert status.pending(bot) == 1
    upgrade.queue_due()
    run_jobs()
    assert (codes_for(bot, "горелка"), status.pending(bot)) == (["TK-401"], 0)
    assert set(document.chunks.values_list("pk", flat=True)) == chunk_ids


def test_a_rebuild_restores_lost_rows(bot, ingested):
    ingested("prices.csv", PRICE_LIST)
    TableRow.objects.filter(cells__0="TK-401").delete()
    call_command("rebuild")
    assert codes_for(bot, "горелка") == ["TK-401"]


def test_filtering_sorting_and_counting(ingested):
    table = ingested("prices.csv", PRICE_LIST).tables.get()
    where = [Condition("остаток", ">", 0.0), Condition("Бренд", "=", "splav")]
    found = select_rows(table, None, where, "цена", descending=True, limit=2)
    assert (found.count, [row.cells[0] for row in found.rows]) == (5, ["TK-202", "TK-201"])
    assert (
        select_rows(table, None, [Condition("Товар", "contains", "%' OR 1=1 --")], "", descending=False, limit=5).count
        == 0
    )
    with pytest.raises(InputError, match=r"no column 'table__document'. It has: Код"):
        select_rows(table, None, [], "table__document", descending=False, limit=5)


def test_the_search_route_repairs_its_query(api, ingested):
    ingested("prices.csv", PRICE_LIST)
    found = api.post("search", {"query": "гарелка ковеа"}).json()
    assert "TK-401" in found["results"][0]["text"]
    assert {(one["typed"], one["kind"]) for one in found["repairs"]} == {("гарелка", "spelling"), ("ковеа", "script")}
