"""What an owner and an operator see of a channel, and what handing a chat back does."""

import pytest

from crm.models import Lead
from forjbot_chat.channels.models import Outgoing, TelegramConnection, WebhookConnection
from forjbot_chat.channels.telegram.connect import check, connect
from forjbot_chat.channels.webhook.connect import set_up
from tests.support.fake_telegram import TOKEN
from tests.support.forms import form_in, notices
from tests.support.replies import deliver_queued, drain_replies

TELEGRAM, WEBHOOK = "/admin/channels/telegramconnection/", "/admin/channels/webhookconnection/"


@pytest.fixture
def owner(signed_in, bot):
    return signed_in("owner", bot)


def chat_of(bot):
    return f"/admin/handoff/handoff/chat/{bot.people.get().pk}/"


def test_adding_a_channel_never_replaces_a_working_one(owner, bot, other_bot, connection):
    other_bot.members.add(owner.user)
    set_up(bot, "http://crm/in")
    for page, typed in ((TELEGRAM, {"token": "2:other"}), (WEBHOOK, {"callback_url": "http://new"})):
        form = form_in(owner.get(f"{page}add/?bot={bot.pk}"), "save")
        assert form["bot"] == [str(other_bot.pk)]
        assert "connected already. To" in owner.post(f"{page}add/", form | typed | {"bot": bot.pk, "save": ""}).text
    assert (TelegramConnection.objects.get().token, WebhookConnection.objects.get().callback_url) == (
        TOKEN,
        "http://crm/in",
    )


def test_another_accounts_token_needs_a_confirmation(owner, bot, connection):
    connect(bot)
    address = f"{TELEGRAM}{connection.pk}/change/"
    page = owner.post(address, {"token": "2:other", "save": ""})
    assert "will get no more answers" in page.text
    assert "Unauthorized" in owner.post(address, form_in(page, "save") | {"replace": "on", "save": ""}).text


def test_a_revoked_token_is_not_shown_as_connected_until_it_works_again(owner, api, bot, write, telegram, connection):
    connect(bot)
    write("hello")
    telegram.fail("sendMessage", 401, "Unauthorized")
    drain_replies()
    for address in (TELEGRAM, f"{TELEGRAM}{connection.pk}/change/"):
        page = owner.get(address).text
        assert "Not working" in page and "Connected by" not in page and "wrong or revoked" in page
    assert "wrong or revoked" in owner.get("/admin/").text
    assert api.get("channels").json()["telegram"]["is_failing"] is True
    check(TelegramConnection.objects.get())
    assert "Connected by" in owner.get(TELEGRAM).text


@pytest.mark.parametrize(("waiting", "is_failing"), [(0, False), (3, True)])
def test_telegrams_last_error_holds_only_while_updates_wait(bot, telegram, connection, settings, waiting, is_failing):
    settings.PUBLIC_URL = "https://bots.example"
    connected = connect(bot)
    telegram.webhook |= {"last_error_message": "502", "last_error_date": 1, "pending_update_count": waiting}
    check(connected)
    assert TelegramConnection.objects.get().is_failing == is_failing


def test_an_undelivered_reply_shows_in_the_inbox_and_is_sent_again_from_there(signed_in, bot, write, telegram):
    operator = signed_in("operator", bot)
    write("hello")
    telegram.fail("sendMessage", 403, "Forbidden", times=2)
    drain_replies()
    assert "A reply to Person 42 was not delivered" in operator.get("/admin/handoff/handoff/").text
    operator.post(f"/admin/channels/outgoing/{Outgoing.objects.get().pk}/retry/")
    deliver_queued()
    operator.post(chat_of(bot), {"action": "retry"})
    deliver_queued()
    assert len(telegram.texts()) == 1


def test_the_bot_takes_up_the_waiting_question_once(owner, bot, write, telegram, fake_llm):
    for text in ("/operator", "Do you ship to Perm?"):
        write(text)
        drain_replies()
    assert "If you hand back, the bot will." in owner.get(chat_of(bot)).text
    assert "bot is answering it now" in notices(owner.post(chat_of(bot), {"action": "resume"}, follow=True))
    owner.post(chat_of(bot), {"action": "resume"})
    fake_llm.say("We do.")
    drain_replies()
    assert telegram.texts()[1:] == ["We do."]
    assert str(fake_llm.requests[0]["messages"]).count("ship to Perm") == 1
    assert [message.role for message in bot.people.get().messages.order_by("at")] == ["user", "assistant"]


def test_a_question_that_an_operator_answered_is_not_taken_up(owner, bot, write, telegram, fake_llm):
    for text in ("/operator", "Do you ship to Perm?"):
        write(text)
        drain_replies()
    assert notices(owner.post(chat_of(bot), {"action": "resume", "text": "Yes."}, follow=True)) == ""
    drain_replies()
    assert (telegram.texts()[1:], fake_llm.requests) == (["Yes."], [])


def test_a_caller_of_the_api_cannot_be_answered_later_and_the_operator_is_told(owner, bot, api):
    for text in ("/operator", "Do you ship to Perm?"):
        api.post("chat", {"user": "u", "text": text})
    assert "has had no reply" in notices(owner.post(chat_of(bot), {"action": "resume"}, follow=True))


@pytest.mark.parametrize(("query", "replies"), [("", 1), ("?answer_waiting=true", 2)])
def test_the_api_has_the_question_taken_up_on_request(api, write, telegram, query, replies):
    for text in ("/operator", "Do you ship to Perm?"):
        write(text)
        drain_replies()
    api.delete(f"users/telegram:42/handoff{query}")
    drain_replies()
    assert len(telegram.texts()) == replies


@pytest.mark.parametrize("typed", ["@Vera_K", "telegram:42", "42", "8 (916) 000-00-00", "петрова вера", "vera@example"])
def test_people_and_leads_are_found_by_whatever_is_known(owner, api, write, typed):
    sender = {"id": 42, "is_bot": False, "first_name": "V", "username": "vera_k"}
    write("my phone is +7 916 000-00-00, vera@example.com", **{"from": sender})
    write("my phone is +7 999 111-11-11", user=7)
    drain_replies()
    api.post("users/telegram:42/facts", {"key": "name", "value": "Вера Петрова"})
    for page in ("forjbot_core/enduser", "crm/lead"):
        [found] = owner.get(f"/admin/{page}/", {"q": typed}).context["cl"].result_list
        assert (found.user if isinstance(found, Lead) else found).external_id == "42"


def test_a_person_with_no_channel_name_is_shown_by_the_one_they_gave(owner, api, bot):
    api.post("chat", {"user": "u-1", "text": "/operator call +7 916 000-00-00"})
    api.post("users/u-1/facts", {"key": "name", "value": "Вера"})
    api.post("users/u-1/facts", {"key": "allergy", "value": "latex"})
    for page in ("forjbot_core/enduser/", "crm/lead/", "handoff/handoff/"):
        assert "Вера" in owner.get(f"/admin/{page}").text
    assert "allergy: latex" in owner.get(chat_of(bot)).text
