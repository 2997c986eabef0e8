from datetime import timedelta

from django.db.models import F

from forjbot_chat.models import Turn
from forjbot_core.inference.chat import Usage
from forjbot_core.usage import record_usage
from memory.models import Message
from tests.support.replies import drain_replies


def test_past_the_daily_cap_there_is_one_notice_no_model_and_no_effect_on_others(write, telegram, fake_llm, configure):
    configure(daily_messages_per_person=3, language="pt")
    for number in range(8):
        write(f"message {number}")
        drain_replies()
    write("hello", user=7)
    write("/help")
    drain_replies()

    *answers, notice, commands = telegram.texts(chat=42)
    assert answers == ["OK"] * 3 and "limite" in notice and "/reset" in commands
    assert telegram.texts(chat=7) == ["OK"]
    assert len(fake_llm.requests) == Message.objects.filter(role="user").count() == 4
    assert Turn.objects.filter(kind="over_messages").count() == 5


def test_a_flood_is_counted_as_it_arrives(write, telegram, fake_llm, configure):
    configure(daily_messages_per_person=5)
    for number in range(20):
        write(f"message {number}")
    drain_replies()
    assert len(telegram.texts()) == 2
    assert Message.objects.filter(role="user").count() == 5


def test_the_count_and_the_notice_start_again_the_next_day(write, telegram, fake_llm, configure):
    configure(daily_messages_per_person=1)
    for _ in range(2):
        write("one")
        write("two")
        drain_replies()
        Turn.objects.update(created_at=F("created_at") - timedelta(days=1))
    assert [text[:3] for text in telegram.texts()] == ["OK", "You", "OK", "You"]


def test_a_member_over_the_cap_does_not_silence_their_group(write, telegram, fake_llm, configure):
    configure(daily_messages_per_person=1)
    write("in private")
    write("@shop_bot again", chat=-1)
    write("@shop_bot hello", chat=-1, user=7)
    drain_replies()
    assert [text[:3] for text in telegram.texts(chat=-1)] == ["You", "OK"]


def test_background_calls_use_up_the_tokens_even_of_a_message_in_the_queue(bot, write, telegram, fake_llm, configure):
    configure(daily_tokens=100)
    write("queued before")
    record_usage(bot, "extraction", Usage(90, 10))
    drain_replies()
    write("sent after")
    drain_replies()
    [notice] = telegram.texts()
    assert "my limit" in notice and not fake_llm.requests


def test_a_message_that_is_too_long_is_told_the_limit(write, telegram, fake_llm, configure):
    configure(max_message_chars=10)
    write("x" * 11)
    write("x" * 10)
    drain_replies()
    notice, answer = telegram.texts()
    assert "10 characters" in notice and answer == "OK"


def test_the_api_names_the_limit_and_still_takes_commands(api, bot, fake_llm, configure):
    def chat(text, user="a", **fields):
        return api.post("chat", {"user": user, "text": text, **fields})

    configure(daily_messages_per_person=1, daily_tokens=30, max_message_chars=5)
    assert chat("too long").status_code == 413
    assert chat("one", id="1").status_code == 200
    refused = chat("two")
    assert refused.status_code == 429 and "1 messages a day" in refused.json()["detail"]
    assert chat("one", id="1").status_code == 200
    assert chat("one", user="b").status_code == 200
    assert "30 model tokens" in chat("one", user="c").json()["detail"]
    assert chat("/reset").status_code == 200
    assert len(fake_llm.requests) == 2
