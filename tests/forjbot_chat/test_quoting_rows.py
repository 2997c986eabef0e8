import re

import pytest

from benchmarks import shop as shop_benchmark
from forjbot_chat.checks.cases import read_cases
from forjbot_chat.gaps.models import Question
from forjbot_core.search import embed_missing
from rag.ingest import ingest_now
from rag.models import Chunk, TableRow
from tests.support.data import public_data
from tests.support.documents import give_file

BRAZIL = "Código;Produto;Preço (R$);Estoque\nBR-7;Fogareiro a gás Kovea KB1005;349,00;3\nBR-8;Barraca;599,00;1\n"


def quoted(answer):
    return re.findall(r"(?:TK|BR)-\d+", answer["reply"])


@pytest.mark.parametrize(
    ("question", "codes"),
    [
        ("ветровка ладога xl", ["TK-201"]),
        ("какие палатки есть", ["TK-101", "TK-102", "TK-103"]),
        ("гарелка ковеа почем", ["TK-401"]),
        ("rtls 44", ["TK-302"]),
        ("сколько стоит фонарь и есть ли кеды 43", ["TK-402", "TK-301"]),
    ],
)
def test_only_the_rows_that_match_are_quoted(with_and_without_vectors, outfitter, ask, question, codes):
    answer = ask(question)
    assert sorted(quoted(answer)) == sorted(codes)
    assert [source["document"] for source in answer["sources"]] == ["prices.csv"]


def test_a_row_reads_as_a_line_and_is_cited_by_its_number(outfitter, ask):
    answer = ask("горелка")
    assert answer["reply"] == "Горелка газовая Kovea KB1005 — Код: TK-401; Цена, руб: 2870; Остаток: 12"
    assert answer["sources"][0]["rows"] == "10"


@pytest.mark.parametrize("question", ["Сколько стоит байдарка?", "палатка quechua", "горелка KB1006", "кеды 47"])
def test_what_is_not_sold_is_said_so_and_listed(with_and_without_vectors, outfitter, ask, question):
    answer = ask(question)
    assert answer["reply"].startswith("Не знаю") and answer["sources"] == []
    assert not quoted(answer) or "Ближайшее" in answer["reply"]
    assert Question.objects.get().text == question


def test_a_code_leads_to_its_brands_terms(with_and_without_vectors, outfitter, ask):
    answer = ask("KB1005 есть? гарантия какая?")
    assert quoted(answer) == ["TK-401"]
    assert "3 года" in answer["reply"] and "45 дней" not in answer["reply"]


def test_the_part_that_has_no_answer_is_named(outfitter, ask):
    answer = ask("Горелка есть? А байдарки сдаете?")
    assert quoted(answer) == ["TK-401"] and "«А байдарки сдаете?» ничего" in answer["reply"]
    assert Question.objects.exists()


def test_the_list_in_the_persons_language_comes_first(outfitter, ask, request):
    give_file(outfitter, "brasil.csv", BRAZIL)
    assert quoted(ask("Kovea KB1005 цена", user="a")) == ["TK-401"]
    assert quoted(ask("quanto custa o Kovea KB1005?", user="b")) == ["BR-7"]
    prompt = request.getfixturevalue("prompt")
    ask("Kovea KB1005 цена", user="c")
    assert prompt().index("TK-401") < prompt().index("BR-7")


def test_a_long_set_is_quoted_by_its_ends(bot, ask):
    give_file(bot, "a.csv", "Item,Price\n" + "\n".join(f"Backpack R{n},{9000 - 10 * n}" for n in range(60)))
    reply = ask("which backpacks do you have?")["reply"]
    assert "8410" in reply.splitlines()[1] and "9000" in reply and "13 of 60" in reply


def test_a_code_brings_its_row_and_no_others(outfitter, ask, prompt, real_embedder):
    ask("TK-402 есть?")
    assert set(re.findall(r"TK-\d+", prompt())) == {"TK-402"}


def test_rows_beyond_a_limit_stay_out_and_other_sizes_are_not_called_matching(outfitter, ask, prompt):
    ask("палатки до 16000")
    assert set(re.findall(r"TK-\d+", prompt())) == {"TK-101", "TK-102"}
    ask("ветровка ладога xl", user="another")
    assert "The only matching row." in prompt() and "All 3 related rows." in prompt()


def test_a_budget_that_names_no_thing_brings_the_rows_within_it(bot, ask, prompt):
    give_file(bot, "a.csv", "Item,Price\n" + "\n".join(f"Backpack R{n},{100 * n}" for n in range(1, 60)))
    ask("do you have anything under 350?")
    assert re.findall(r"Backpack R\d+", prompt()) == ["Backpack R1", "Backpack R2", "Backpack R3"]


def test_the_cheapest_of_eighty_reaches_a_small_context(bot, ask, prompt, monkeypatch):
    monkeypatch.setenv("FORJBOT_LLM_CONTEXT", "4096")
    ingest_now(bot, "screwdrivers.csv", public_data("shop/screwdrivers.csv"))
    ask("какой самый дешевый шуруповерт")
    assert "of 80 matching rows" in prompt() and "| 3400 |" in prompt()
    monkeypatch.setenv("FORJBOT_LLM_CONTEXT", "32000")
    ask("какой самый дешевый шуруповерт", user="another")
    assert len(set(re.findall(r"VS-\d+", prompt()))) == 80


def test_the_public_shop_meets_its_targets(bot, real_embedder):
    folder = public_data("shop")
    bot.language = "ru"
    bot.save()
    for path in (folder / "kb").iterdir():
        ingest_now(bot, path.name, path)
    for model in (Chunk, TableRow):
        embed_missing(model, bot.pk)
    scored = shop_benchmark.score(bot, read_cases((folder / "cases.jsonl").read_bytes(), "cases.jsonl"))
    answerable = [each for each in scored if each.result.case.answerable]
    verdicts = [each.verdict for each in answerable]
    assert sum(not each.unseen for each in answerable) >= 0.93 * len(answerable)
    assert verdicts.count("right") >= 0.7 * len(answerable) and verdicts.count("wrong") <= 0.06 * len(answerable)
    assert sum(each.verdict == "right" for each in scored if each.result.case.kind == "not_held") >= 11
