import json
from datetime import timedelta

import pytest
from django.db.models import F

from crm.models import Lead
from forjbot_chat.channels.models import Outgoing
from forjbot_chat.models import Turn
from forjbot_core.people import find_person
from memory.facts.edit import add_fact
from memory.history import NewMessage, append_messages
from memory.models import Conversation
from memory.notes import save_note


def test_memory_shows_what_is_known_in_the_bots_language(bot, person, ask):
    bot.language = "ru"
    bot.save()
    [message] = append_messages(person, [NewMessage("user", "У меня кот {Барсик}")])
    save_note(person, "кот Барсик", message)
    add_fact(person, "city", "Казань")
    add_fact(person, "city", "Пермь")
    Conversation.objects.filter(user=person).update(summary="Выбирали {корм}.")
    Lead.objects.create(bot=bot, user=person, phone="+79000000000")

    reply = ask("/memory")["reply"]

    for part in ("Что я о вас знаю", "“У меня кот {Барсик}”", "Пермь", "Выбирали {корм}.", "+7900", "сообщений: 1"):
        assert part in reply
    assert "Казань" not in reply
    assert "Барсик" not in ask("/memory", user="stranger")["reply"]


def test_export_gives_the_data_and_does_not_store_it_again(person, ask):
    append_messages(person, [NewMessage("user", "I keep bees")])

    _, data = ask("/export")["reply"].split("\n\n", 1)

    assert [message["text"] for message in json.loads(data)["messages"]] == ["I keep bees"]
    assert "bees" not in Turn.objects.get().reply


@pytest.mark.parametrize("confirmation", ["/forget confirm", "/forget да", "Yes", "sim!"])
def test_forget_erases_only_after_a_confirmation(bot, ask, tables_with, confirmation):
    ask("I keep zebus")
    for request in ("/forget", "/forget my address", "/forget"):
        assert "/forget confirm" in ask(request)["reply"]
    assert tables_with("zebu")

    assert "erased" in ask(confirmation)["reply"]

    assert tables_with("zebu") == tables_with("customer-1") == set()
    assert "Messages stored: 0" in ask("/memory")["reply"]


def test_a_yes_to_something_else_erases_nothing(bot, person, ask):
    ask("yes")
    ask("/forget")
    ask("No, wait. Do you deliver?")
    ask("yes")
    ask("/forget")
    Turn.objects.update(created_at=F("created_at") - timedelta(hours=1))
    ask("yes")

    assert find_person(bot, "customer-1") == person


def test_a_telegram_user_is_told_that_it_is_done(bot, tell):
    tell("/forget")
    tell("yes")

    assert not find_person(bot, "telegram:42")
    assert [(message.address, message.text[:4]) for message in Outgoing.objects.all()] == [("42", "Done")]


@pytest.mark.parametrize("command", ["/memory", "/export", "/forget confirm"])
def test_in_a_group_the_commands_reveal_and_erase_nothing(bot, telegram_person, tell, command):
    add_fact(telegram_person, "address", "5 Elm Street")

    turn = tell(command, group="-1")

    assert turn.reply.endswith("in a private chat.")
    assert not turn.attaches_export
    assert telegram_person.facts.exists()
