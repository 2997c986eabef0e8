from datetime import timedelta

from django.db.models import F
from django.db.models.functions import Now

from forjbot_chat.channels.answering import answer_next
from forjbot_chat.channels.bursts import people_due
from forjbot_chat.models import Turn
from forjbot_core.models import EndUser
from memory.models import Message
from tests.support.fake_llm import reply
from tests.support.fake_telegram import message_update
from tests.support.replies import drain_replies


def let_time_pass(seconds):
    ago = timedelta(seconds=seconds)
    Turn.objects.update(created_at=F("created_at") - ago, due_at=F("due_at") - ago)


def test_a_burst_with_a_repeated_update_gets_one_reply_and_one_change_of_loyalty(
    write, post_update, telegram, fake_llm
):
    fake_llm.responder = lambda _: reply("Есть такой", [("adjust_metric", {"metric_delta": 3, "reason": "buying"})])
    write("Здравствуйте")
    repeated = write("нужен насос")
    write("до 5000")
    post_update(repeated)
    drain_replies()
    post_update(repeated)
    drain_replies()

    history = list(Message.objects.order_by("at", "id").values_list("text", flat=True))
    assert history == ["Здравствуйте", "нужен насос", "до 5000", "Есть такой"]
    assert (len(fake_llm.requests), telegram.texts()) == (1, ["Есть такой"])
    assert EndUser.objects.get().metric_score == 53


def test_each_message_restarts_the_wait_but_not_for_ever(write, monkeypatch):
    monkeypatch.setenv("FORJBOT_BURST_SECONDS", "100")
    for _ in range(4):
        write("more")
        let_time_pass(90)
        assert not people_due(10)
    write("more")
    let_time_pass(90)
    assert people_due(10)


def test_a_command_does_not_wait(write):
    write("/help")
    assert people_due(10)


def test_a_command_is_never_merged_into_a_burst(write, telegram, fake_llm):
    fake_llm.responder = lambda body: f"To {body['messages'][-1]['content']}"
    for text in ["a", "b", "/start", "/start", "c"]:
        write(text)
    drain_replies()
    assert [text[:6] for text in telegram.texts()] == ["To a\nb", "Hello!", "Hello!", "To c"]


def test_updates_that_arrive_out_of_order_are_read_as_they_were_written(post_update, fake_llm):
    first, second = message_update("first"), message_update("second")
    post_update(second)
    post_update(first)
    drain_replies()
    assert fake_llm.requests[0]["messages"][-1]["content"] == "first\nsecond"
    assert list(Message.objects.order_by("at", "id").values_list("text", flat=True)) == ["first", "second", "OK"]


def test_a_person_with_a_backlog_goes_behind_those_who_wait(write):
    for _ in range(3):
        write("/help", user=1)
    write("/help", user=2)
    Turn.objects.update(due_at=Now() - timedelta(minutes=1) + F("pk") * timedelta(microseconds=1))
    heavy, light = people_due(10)
    answer_next(heavy)
    assert list(people_due(10)) == [light, heavy]
