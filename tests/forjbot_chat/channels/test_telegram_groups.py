import json

import pytest

from forjbot_chat.models import Turn
from forjbot_core.models import EndUser
from memory.models import Conversation
from memory.notes import save_note
from tests.support.fake_telegram import ME, message_update
from tests.support.replies import drain_replies

GROUP = -1001


@pytest.mark.parametrize(
    ("text", "fields", "stored"),
    [
        ("@Shop_Bot, price?", {}, "price?"),
        ("price?", {"reply_to_message": {"from": ME}}, "price?"),
        ("Shop, price?", {"entities": [{"type": "text_mention", "user": ME}]}, "Shop, price?"),
        ("/help", {}, "/help"),
        ("/help@shop_bot", {}, "/help@shop_bot"),
        ("@shop_bot", {}, "/help"),
        ("price?", {}, None),
        ("/help@other_bot", {}, None),
        ("/roll", {}, None),
        ("@shop_bot2 or me@shop_bot.test", {}, None),
        ("price?", {"reply_to_message": {"from": {"id": 9}}}, None),
        ("price?", {"reply_to_message": {"from": ME, "forum_topic_created": {"name": "Sales"}}}, None),
        ("@shop_bot hi", {"from": {"id": 9, "is_bot": True}}, None),
    ],
)
def test_in_a_group_only_what_is_addressed_to_the_bot_is_kept(write, text, fields, stored):
    write(text, chat=GROUP, **fields)
    assert list(Turn.objects.values_list("text", flat=True)) == ([stored] if stored else [])
    assert EndUser.objects.exists() == bool(stored)


def test_nothing_learnt_in_private_reaches_a_group(write, telegram, fake_llm):
    write("My address is Lenina 17")
    drain_replies()
    person = EndUser.objects.get()
    save_note(person, "address: Lenina 17", None)
    Conversation.objects.update_or_create(user=person, defaults={"summary": "Lives at Lenina 17"})
    write("What is my address?")
    drain_replies()
    assert "Lives at Lenina" in json.dumps(fake_llm.requests[-1])

    write("@shop_bot what is my address?", chat=GROUP)
    for command in ("/memory", "/export"):
        write(command, chat=GROUP)
    drain_replies()
    assert "Lenina" not in json.dumps(fake_llm.requests[2:]) + "".join(telegram.texts(chat=GROUP))
    assert len(fake_llm.requests) > 2 and not telegram.sent("sendDocument")


def test_each_topic_has_its_own_history_and_gets_its_own_replies(write, telegram, fake_llm):
    write("@shop_bot about pumps", chat=GROUP, message_thread_id=5, is_topic_message=True)
    drain_replies()
    write("@shop_bot about hoses", chat=GROUP, message_thread_id=66)
    drain_replies()
    assert "about pumps" not in json.dumps(fake_llm.requests[1])
    assert [message.get("message_thread_id") for message in telegram.sent(chat=GROUP)] == [5, None]


def test_a_topic_in_a_private_chat_is_still_the_same_person(write, telegram):
    write("/start", message_thread_id=5, is_topic_message=True)
    drain_replies()
    assert EndUser.objects.get().external_id == "42"
    assert telegram.sent()[0]["message_thread_id"] == 5


def test_two_members_each_get_a_reply_to_their_own_message(write, telegram):
    asked = [write("@shop_bot hello", chat=GROUP, user=user)["message"]["message_id"] for user in (1, 2)]
    drain_replies()
    assert [message["reply_parameters"]["message_id"] for message in telegram.sent()] == asked
    assert [turn.author.public_id for turn in Turn.objects.order_by("pk")] == ["telegram:1", "telegram:2"]


def test_an_anonymous_admin_is_answered_and_is_no_one(write, telegram):
    write("/start", chat=GROUP, sender_chat={"id": GROUP}, **{"from": {"id": 1087968824, "is_bot": True}})
    drain_replies()
    assert telegram.texts(chat=GROUP)
    assert EndUser.objects.get().is_group


@pytest.mark.parametrize(
    "notice", [{"chat": -5, "migrate_to_chat_id": GROUP}, {"chat": GROUP, "migrate_from_chat_id": -5}]
)
def test_a_group_keeps_its_history_when_it_becomes_a_supergroup(write, fake_llm, notice):
    first = write("@shop_bot about pumps", chat=-5)
    drain_replies()
    write(**notice)
    write("@shop_bot and then?", chat=GROUP, message_id=first["message"]["message_id"])
    drain_replies()
    assert "about pumps" in json.dumps(fake_llm.requests[1])
    assert EndUser.objects.get(is_group=True).messages.count() == 4


def test_replies_follow_a_group_that_has_moved(write, telegram):
    telegram.fail("sendMessage", 400, "group chat was upgraded to a supergroup chat", migrate_to_chat_id=GROUP)
    write("/start", chat=-5)
    write("/help", chat=-5)
    drain_replies()
    assert len(telegram.texts(chat=GROUP)) == 2
    assert EndUser.objects.get(is_group=True).external_id == str(GROUP)


def test_a_mention_waits_until_the_bot_can_learn_its_name(post_update, telegram):
    telegram.fail("getMe", 502)
    update = post_update(message_update("@shop_bot hello", chat=GROUP), status=503)
    post_update(update)
    assert Turn.objects.get().text == "hello"


def test_what_needs_no_name_is_acknowledged_while_telegram_is_down(write, telegram):
    telegram.fail("getMe", 502, times=3)
    write("write to me@example.com", chat=GROUP)
    write("me too", chat=GROUP, reply_to_message={"from": {"id": 9}})
    write("price?", chat=GROUP, reply_to_message={"from": ME})
    assert (Turn.objects.get().text, telegram.requests) == ("price?", [])
