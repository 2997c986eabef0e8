from datetime import UTC, datetime

import pytest

from forjbot_core.models import EndUser
from memory.models import Message


def test_a_repeated_id_is_stored_once_for_each_user(store):
    assert store(("a", "first"), ("a", "twin"), (7, "numbered")) == {"stored": 2, "repeated": 1}
    assert store(("a", "again"), ("7", "again"), {"text": "no id"}, {"text": "no id"}) == {"stored": 2, "repeated": 2}
    assert store(("a", "someone else's"), user="customer-2")["stored"] == 1

    texts = Message.objects.filter(user__external_id="customer-1").order_by("pk").values_list("text", flat=True)
    assert list(texts) == ["first", "numbered", "no id", "no id"]


def test_a_time_without_an_offset_is_in_the_bots_zone(bot, store):
    bot.time_zone = "Europe/Moscow"
    bot.save()
    store({"text": "naive", "at": "2026-03-10T01:30:00"}, {"text": "aware", "at": "2026-03-09T22:30:00Z"})

    assert {message.at for message in Message.objects.all()} == {datetime(2026, 3, 9, 22, 30, tzinfo=UTC)}


def test_storing_calls_no_model_for_a_reply(store, fake_llm):
    store(("a", "How much is the pump?"))

    assert not fake_llm.requests
    assert Message.objects.count() == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"role": "wizard"}, "messages.1.role"),
        ({"text": None}, "messages.1.text"),
        ({"text": "x" * 32_001}, "messages.1.text has 32001 characters"),
        ({"at": "last Tuesday"}, "messages.1.at"),
        ({"at": "0001-01-01T00:00:00+05:00"}, "the year must be"),
        ({"id": "x" * 201}, "id may have at most 200"),
    ],
)
def test_one_bad_message_names_itself_and_stores_nothing(api, bad, cause):
    good = {"role": "user", "text": "fine"}
    response = api.post("users/newcomer/messages", {"messages": [good, good | bad]})

    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert not EndUser.objects.exists()


def test_odd_text_is_stored_and_found(store, recall):
    store({"id": "odd", "speaker": "A\0nn", "text": "100% of 'quotes' \0 and \\x00 walrus"}, ("empty", ""))

    first = recall("walrus'; -- %s \0")["messages"][0]
    assert (first["speaker"], first["text"]) == ("Ann", "100% of 'quotes'  and \\x00 walrus")
