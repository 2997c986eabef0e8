import json

import pytest

from forjbot_chat.answer.vetting import Outlet, Vetting
from forjbot_chat.gaps.models import Gap
from forjbot_chat.models import Turn
from rag.models import Document
from tests.support.documents import PRICE_LIST, give_file
from tests.support.fake_llm import failure

pytestmark = pytest.mark.usefixtures("outfitter")


def places(answer):
    return [(source["document"], source["rows"] or source["section"]) for source in answer["sources"]]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Не знаю.", []),
        ("К сожалению, я не нашёл информации о гарантии на палатки Tramp.", []),
        ("Здравствуйте!", []),
        ("Самая дешёвая стоит 8 450 ₽.", [("prices.csv", "2")]),
        ("Scout за 8450 ₽ и зимняя Ice за 21300 ₽.", [("prices.csv", "2, 4")]),
        ("Scout стоит 8450 ₽. Про гарантию на неё не знаю.", [("prices.csv", "2")]),
        (
            "Scout стоит 8450 ₽. На Kovea гарантия 3 года.",
            [("prices.csv", "2"), ("warranty.md", "Гарантия › Горелки и фонари")],
        ),
    ],
)
def test_sources_are_what_the_reply_used(fake_llm, ask, reply, expected):
    fake_llm.say(reply)
    assert sorted(places(ask("какие есть палатки? какая гарантия?"))) == expected


@pytest.mark.parametrize(
    ("text", "lead_in", "orders_a_language"),
    [
        ("сколько стоит горелка?", "Сообщение собеседника:", True),
        ("quanto custa o Kovea KB1005?", "A mensagem da pessoa:", True),
        ("KB1005", "Сообщение собеседника:", False),
    ],
)
def test_the_last_words_before_a_message_are_in_its_language_or_the_bots(ask, prompt, text, lead_in, orders_a_language):
    ask(text)
    assert prompt().endswith(f"{lead_in}\n{text}")
    assert ("Отвечай по-русски" in prompt() or "Responda em" in prompt()) is orders_a_language


def test_an_invented_price_is_asked_about_again(fake_llm, ask):
    fake_llm.say("Горелка стоит 1990 ₽.")
    fake_llm.say("Горелка стоит 2870 ₽.")
    answer = ask("сколько стоит горелка?")
    assert (answer["reply"], places(answer)) == ("Горелка стоит 2870 ₽.", [("prices.csv", "10")])
    assert "1990" in fake_llm.requests[1]["messages"][-1]["content"] and "tools" not in fake_llm.requests[1]
    assert not Gap.objects.exists()


@pytest.mark.parametrize("second", ["Горелка Kovea стоит 1990 ₽.", failure(400)])
def test_one_that_persists_has_no_source_and_is_listed(fake_llm, ask, api, admin_client, prompt, second):
    fake_llm.say("Горелка Kovea стоит 1990 ₽.")
    fake_llm.responder = lambda body: second
    answer = ask("сколько стоит горелка?")
    assert len(fake_llm.requests) == 2 and answer["sources"] == []
    assert any("1990" in cause for cause in answer["degraded"])
    gap = Gap.objects.get()
    assert "1990" in api.get(f"gaps/{gap.pk}").json()["wordings"][0]["unsupported"]
    assert "no document has this" in admin_client.get(f"/admin/gaps/gap/{gap.pk}/change/").text
    assert "asked again" in admin_client.get(f"/admin/forjbot_chat/turn/{answer['turn_id']}/change/").text
    fake_llm.say("Да.")
    ask("точно?")
    assert "1990" not in prompt()


@pytest.mark.parametrize("reply", ["Три горелки по 2870 ₽ — это 8610 ₽.", "В ваши 5000 ₽ укладывается."])
def test_arithmetic_and_the_persons_own_amounts_pass(fake_llm, ask, reply):
    fake_llm.say(reply)
    assert ask("нужны 3 горелки, у меня 5000 ₽")["reply"] == reply
    assert len(fake_llm.requests) == 1


def test_a_bot_without_documents_may_know_numbers_but_not_prices(fake_llm, ask):
    Document.objects.all().delete()
    fake_llm.say("PostgreSQL listens on 5432, and ISO 8601 is the date format.")
    ask("Which port?")
    assert len(fake_llm.requests) == 1
    fake_llm.say("It is $49.")
    ask("How much is it?")
    assert len(fake_llm.requests) == 3


@pytest.mark.django_db(transaction=True)
def test_a_stream_never_shows_the_invented_price(fake_llm, api):
    fake_llm.say("Есть. Горелка стоит 1990 ₽. Берите!")
    fake_llm.say("Есть. Горелка стоит 2870 ₽.")
    messages = [{"role": "user", "content": "сколько стоит горелка?"}]
    response = api.post("/v1/chat/completions", {"model": "shop", "user": "a", "messages": messages, "stream": True})
    events = [json.loads(line[5:]) for line in b"".join(response).decode().splitlines() if line.startswith("data: {")]
    read = "".join(choice["delta"].get("content") or "" for event in events for choice in event["choices"])
    assert read == Turn.objects.get().reply == "Есть. Горелка стоит 2870 ₽."


@pytest.mark.parametrize("size", [1, 3, 7, 100])
def test_however_a_reply_is_cut_the_caller_reads_it_whole(size):
    reply, vetting, read = "Есть две.\n1. Scout за 8450 ₽.\n2. Ice за 21300 ₽. Всё!", Vetting([]), []
    vetting.given = [PRICE_LIST.replace(";", " | ")]
    outlet = Outlet(read.append, vetting)
    take = outlet.start()
    for start in range(0, len(reply), size):
        take(reply[start : start + size])
    assert "21300" in "".join(read)
    assert outlet.finish(reply) == "".join(read) == reply


def test_our_bookkeeping_reaches_no_one(fake_llm, ask):
    fake_llm.say("", [("adjust_metric", {"metric_delta": -5, "reason": "cross"})])
    fake_llm.say(
        "I am sorry. The loyalty score has been adjusted by -5. I called memory_hint. Your score fell. How can I help?"
    )
    assert ask("this is awful")["reply"] == "I am sorry. How can I help?"
    fake_llm.say("We have no loyalty scheme.")
    assert ask("do you have a loyalty scheme?")["reply"] == "We have no loyalty scheme."


def test_a_server_that_refuses_tools_is_named(fake_llm, ask):
    fake_llm.responder = lambda body: failure(400, "this model does not support tools") if "tools" in body else "OK"
    assert any("refuses tools" in cause for cause in ask("горелка")["degraded"])


@pytest.mark.parametrize("window", [20, 0])
@pytest.mark.parametrize("change", ["replace", "delete"])
def test_a_price_that_has_changed_does_not_come_back(outfitter, fake_llm, ask, prompt, window, change):
    outfitter.short_term_context_n = window
    outfitter.save()
    fake_llm.say("Горелка стоит 2870 ₽, отличный выбор.")
    ask("сколько стоит горелка?")
    ask("а горелка надежная?")
    assert "2870 ₽, отличный" in prompt()
    if change == "replace":
        give_file(outfitter, "prices.csv", PRICE_LIST.replace("2870", "3120"))
    else:
        Document.objects.filter(name="prices.csv").delete()
    ask("сколько стоит горелка?")
    assert "2870" not in prompt()


def test_asking_again_in_the_test_chat_starts_clean(outfitter, admin_client, fake_llm, prompt):
    page = f"/admin/chat/?bot={outfitter.pk}"
    fake_llm.say("Моя первая попытка.")
    admin_client.post(page, {"text": "горелка"})
    assert 'name="afresh"' in admin_client.get(f"{page}&turn={Turn.objects.get().pk}").text
    admin_client.post(page, {"text": "горелка", "afresh": "1"})
    assert "первая попытка" not in prompt()
