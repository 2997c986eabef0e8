from datetime import timedelta

import pytest

from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.models import ModelProvider
from memory import status
from memory.history import NewMessage, append_messages, reset_history
from memory.models import Conversation
from tests.memory.scripting import LONG_AGO, is_extraction, run_when_due, script, sent


def talk(person, texts):
    append_messages(person, [NewMessage("user", text, LONG_AGO + timedelta(seconds=n)) for n, text in enumerate(texts)])


def summary(person):
    return Conversation.objects.get(user=person).summary


def summary_requests(llm):
    return [sent(request) for request in llm.requests if not is_extraction(request)]


def test_past_the_threshold_all_but_the_window_is_folded_in_the_persons_language(person, fake_llm, run_jobs):
    script(fake_llm, summary="Договорились о монтаже.")
    talk(person, [f"Монтаж завтра, заказ {n}." for n in range(29)])
    run_jobs()
    assert summary(person) == ""

    append_messages(person, [NewMessage("assistant", "Принято")])
    run_jobs()

    [request] = summary_requests(fake_llm)
    assert summary(person) == "Договорились о монтаже."
    assert "[2026-03-10] user: Монтаж завтра (2026-03-11), заказ 9." in request
    assert "заказ 10." not in request
    assert "in Russian" in request


def test_the_summariser_is_told_what_is_never_remembered(bot, person, fake_llm, run_jobs):
    bot.never_remember = "religion\nдолги"
    bot.save()
    script(fake_llm, summary="Договорились о монтаже.")
    talk(person, [f"Заказ {n}." for n in range(30)])
    run_jobs()

    [request] = [request for request in fake_llm.requests if not is_extraction(request)]
    assert "religion; долги" in request["messages"][0]["content"]


@pytest.mark.parametrize("context", [2048, 4096])
def test_a_backlog_with_a_huge_message_goes_in_requests_that_fit(bot, person, fake_llm, run_jobs, context):
    bot.provider = ModelProvider.objects.create(name="small", base_url=fake_llm.url, model="m", context_tokens=context)
    bot.save()
    texts = [f"Сообщение номер {n} про доставку насоса и сроки оплаты." for n in range(200)]
    texts[50] = "Очень длинный текст. " * 1428 + "Конец простыни."
    script(fake_llm, summary="Модель пишет слишком длинную сводку. " * 200)
    talk(person, texts)
    run_jobs()

    for request in fake_llm.requests:
        assert sum(estimate_tokens(m["content"]) + 4 for m in request["messages"]) + request["max_tokens"] <= context
    folded = "".join(summary_requests(fake_llm))
    assert [n for n in range(200) if f"номер {n} " in folded] == [n for n in range(180) if n != 50]
    assert "Конец простыни." in folded
    assert status.tasks_of(person) == []


@pytest.mark.parametrize("bad", ["", "OK", '{"facts": []}', "I cannot help with that."])
def test_the_old_summary_outlives_a_bad_reply(person, fake_llm, run_jobs, bad):
    old = "They discussed pumps, prices and delivery. " * 10
    Conversation.objects.create(user=person, summary=old)
    script(fake_llm, summary=bad)
    talk(person, [f"order {n}" for n in range(30)])
    run_jobs()
    assert summary(person) == old
    assert [(task.kind, task.state) for task in status.tasks_of(person)] == [("summary", "failed")]

    script(fake_llm, summary={"summary": f"{old}Then orders."})
    run_when_due()
    assert summary(person).endswith("Then orders.")
    assert "order 0" in summary_requests(fake_llm)[-1]


def test_a_threshold_below_the_window_still_folds(bot, person, fake_llm, run_jobs):
    bot.compress_after = 4
    bot.save()
    script(fake_llm)
    talk(person, ["one", "two", "three", "four"])
    run_jobs()

    assert summary(person) == "A scripted summary."


def test_what_a_reset_cleared_does_not_come_back_through_the_summary(person, fake_llm, run_jobs):
    script(fake_llm)
    talk(person, [f"abandoned topic {n}" for n in range(30)])
    reset_history(person)
    append_messages(person, [NewMessage("user", f"fresh topic {n}") for n in range(30)])
    run_jobs()

    [request] = summary_requests(fake_llm)
    assert "fresh topic 0" in request
    assert "abandoned" not in request
