from datetime import UTC, datetime

import pytest

from forjbot_core.errors import InputError
from forjbot_core.people import ensure_person
from forjbot_core.search import SearchQuery
from memory.context import recall_memory
from memory.history import NewMessage, append_messages, edit_message, recent_messages, reset_history
from memory.notes import save_note


def texts(messages):
    return [message.text for message in messages]


def test_the_window_is_the_last_messages_by_time_whatever_order_they_arrived_in(person):
    for day in (3, 1, 4, 2):
        append_messages(person, [NewMessage("user", f"day {day}", datetime(2026, 3, day, tzinfo=UTC))])

    assert texts(recent_messages(person, 3)) == ["day 2", "day 3", "day 4"]
    assert recent_messages(person, 0) == []


def test_a_repeated_id_is_stored_once_for_each_person(bot, person):
    twice = [NewMessage("user", "first", external_id="m1"), NewMessage("user", "again", external_id="m1")]

    assert texts(append_messages(person, twice)) == ["first"]
    assert append_messages(person, twice) == []
    assert texts(append_messages(ensure_person(bot, "someone-else"), twice)) == ["first"]


def test_a_time_without_a_zone_is_in_the_bots_zone(person):
    person.bot.time_zone = "Europe/Moscow"

    [message] = append_messages(person, [NewMessage("user", "hello\0", datetime(2026, 3, 10, 1, 30))])

    assert (message.at, message.text) == (datetime(2026, 3, 9, 22, 30, tzinfo=UTC), "hello")


def test_one_bad_message_stores_none(person):
    with pytest.raises(InputError, match="role must be one of"):
        append_messages(person, [NewMessage("user", "fine"), NewMessage("robot", "not fine")])

    assert not person.messages.exists()


def test_an_edit_changes_what_is_recalled(person):
    append_messages(person, [NewMessage("user", "the pump is red", external_id="m1")])

    assert edit_message(person, "m1", "the valve is red")
    assert not edit_message(person, "m2", "no such message")
    assert texts(recall_memory(person, SearchQuery.build("valve")).message_rows) == ["the valve is red"]


def test_a_reset_empties_the_window_and_recall_and_keeps_the_summary_and_facts(person):
    [message] = append_messages(person, [NewMessage("user", "my pump is leaking")])
    save_note(person, "Owns a pump", message)
    person.conversation.summary = "Asked about delivery."
    person.conversation.save()

    reset_history(person)
    append_messages(person, [NewMessage("user", "a fresh start")])

    context = recall_memory(person, SearchQuery.build("pump"))
    assert texts(recent_messages(person, 20)) == ["a fresh start"]
    assert "leaking" not in "".join(texts(context.message_rows))
    assert (context.summary, context.relevant_facts) == ("Asked about delivery.", ["Owns a pump"])
