import json

import pytest

from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.people import ensure_person
from memory.history import NewMessage, append_messages
from tests.support.documents import PRICE_LIST, give_file
from tests.support.fake_llm import reply

pytestmark = pytest.mark.usefixtures("outfitter")


@pytest.fixture
def looked_up(fake_llm, ask):
    def looked_up(name, **arguments):
        fake_llm.say("", [(name, arguments)])
        ask("помогите выбрать")
        return fake_llm.requests[-1]["messages"][-1]["content"]

    return looked_up


def test_a_lookup_gets_another_round_even_beside_text_and_is_cited(fake_llm, ask):
    fake_llm.say("Сейчас посмотрю.", [("search_documents", {"query": "горелка"})])
    fake_llm.say("Есть Kovea за 2870 ₽.")
    answer = ask("на чем вскипятить воду")
    assert (answer["reply"], answer["sources"][0]["rows"]) == ("Есть Kovea за 2870 ₽.", "10")
    assert len(fake_llm.requests) == 2


def test_hidden_source_names_do_not_reach_the_model(outfitter, fake_llm, ask, prompt):
    outfitter.show_sources = False
    outfitter.save()
    fake_llm.say("", [("search_documents", {"query": "гарантия"})])
    fake_llm.say("Есть Kovea за 2870 ₽.")
    assert ask("горелка")["sources"][0]["document"] == "prices.csv"
    assert "TK-401" in prompt() and "3 года" in prompt()
    assert "prices.csv" not in prompt() and "warranty.md" not in prompt()


def test_rows_are_filtered_sorted_and_counted(looked_up, other_bot):
    give_file(other_bot, "theirs.csv", PRICE_LIST.replace("TK-", "ZZ-"))
    where = [{"column": "Остаток", "op": ">", "value": "0"}]
    result = looked_up("query_rows", match="палатки", where=where, sort_by="price", descending=True, limit=1)
    assert "Count of matching rows: 2." in result and "TK-103" in result
    assert "TK-101" not in result and "ZZ-" not in result


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("query_rows", {"sort_by": "вес"}, "no column 'вес'. It has: Код"),
        ("query_rows", {"where": "1=1"}, "where must be a list"),
        ("query_rows", {"where": [{"column": "Цена", "op": "regex", "value": "."}]}, "as op one of"),
        ("query_rows", {"where": [{"column": "Цена", "op": "<", "value": "NaN"}]}, "compares numbers"),
        ("search_documents", {"query": ["a"]}, "query must be text"),
        ("search_history", {}, "query must be text"),
    ],
)
def test_a_bad_call_is_told_its_cause(looked_up, name, arguments, cause):
    assert cause in looked_up(name, **arguments)


def test_only_the_persons_own_history_is_searched(outfitter, person, looked_up):
    append_messages(person, [NewMessage("user", "Мой адрес: Лесная, дом пять")])
    append_messages(ensure_person(outfitter, "other"), [NewMessage("user", "Мой адрес: Морская, дом два")])
    result = looked_up("search_history", query="адрес")
    assert "Лесная" in result and "Морская" not in result


def test_a_switched_off_lookup_is_neither_offered_nor_obeyed(outfitter, fake_llm, looked_up):
    outfitter.tool_query_rows = False
    outfitter.save()
    assert looked_up("query_rows").startswith("Refused")
    assert "query_rows" not in json.dumps(fake_llm.requests[0]["tools"])


def test_a_model_that_never_stops_looking_stays_within_its_rounds_and_context(outfitter, fake_llm, ask, monkeypatch):
    monkeypatch.setenv("FORJBOT_LLM_CONTEXT", "4096")
    give_file(outfitter, "a.csv", "Товар;Цена\n" + "\n".join(f"Рюкзак R{n};{1000 + n}" for n in range(500)))
    calls = [("query_rows", {"match": "рюкзак", "limit": 10**9}), ("search_documents", {"query": "рюкзак"})]
    fake_llm.responder = lambda body: reply("", calls) if "tools" in body else "Их много."
    assert ask("какие есть рюкзаки")["reply"] == "Их много."
    assert len(fake_llm.requests) <= 4
    for request in fake_llm.requests:
        assert (
            sum(estimate_tokens(message["content"]) for message in request["messages"]) + request["max_tokens"] < 4096
        )


def test_what_a_provider_wants_back_is_sent_back(fake_llm, ask):
    fake_llm.say("", [("search_documents", {"query": "горелка"})], reasoning_content="I should look.")
    ask("на чем вскипятить воду")
    assert fake_llm.requests[1]["messages"][-2]["reasoning_content"] == "I should look."
