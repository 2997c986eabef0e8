import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection as database

from forjbot_chat.channels import tasks
from forjbot_chat.channels.models import TelegramConnection
from forjbot_chat.channels.telegram.connect import connect, disconnect
from forjbot_chat.channels.telegram.polling import connections_to_poll
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig
from tests.support.fake_telegram import TOKEN, message_update
from tests.support.replies import drain_replies


def createbot(*options):
    call_command("createbot", "new", "--json", *options, stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_createbot_contacts_no_one_and_answers_updates_only_with_a_token(db, client, telegram, run_jobs, token):
    created = createbot("--telegram-token", token)
    tasks.sweep()
    run_jobs()
    assert not connections_to_poll() and not telegram.requests
    headers = {"X-Telegram-Bot-Api-Secret-Token": created["webhook_secret"]}
    assert (
        client.post("/webhooks/telegram/new", message_update("/start"), "application/json", headers=headers).status_code
        == 200
    )
    drain_replies()
    assert len(telegram.texts()) == bool(token)


def test_a_malformed_token_creates_no_bot(db):
    with pytest.raises(CommandError, match="BotFather"):
        createbot("--telegram-token", "1:a/../b")
    assert not BotConfig.objects.exists()


def test_with_a_public_https_address_the_webhook_is_registered(bot, telegram, settings, configure):
    settings.PUBLIC_URL = "https://bots.example"
    configure(language="ru")
    connection = connect(bot, f" {TOKEN}\n")
    [registered] = telegram.sent("setWebhook")
    assert registered["url"] == "https://bots.example/webhooks/telegram/shop"
    assert registered["secret_token"] == connection.webhook_secret
    assert {"command": "help", "description": "список команд"} in telegram.sent("setMyCommands")[0]["commands"]
    assert not connections_to_poll()
    with database.cursor() as cursor:
        cursor.execute("SELECT t::text FROM channels_telegramconnection t")
        assert TOKEN not in cursor.fetchone()[0]

    assert disconnect(connection) == ""
    assert telegram.webhook["url"] == "" and not TelegramConnection.objects.get().token


@pytest.mark.parametrize(
    ("public_url", "always_poll"), [("", False), ("http://lan", False), ("https://a.example", True)]
)
def test_otherwise_the_bot_is_polled(bot, telegram, settings, public_url, always_poll):
    settings.PUBLIC_URL, telegram.webhook = public_url, {"url": "https://old.example"}
    connection = connect(bot, TOKEN, always_poll=always_poll)
    assert list(connections_to_poll()) == [connection.pk]
    assert telegram.webhook["url"] == ""


def test_a_token_that_telegram_refuses_leaves_the_working_one(bot, telegram):
    connect(bot, TOKEN)
    with pytest.raises(InputError, match="Unauthorized"):
        connect(bot, "1:revoked")
    assert TelegramConnection.objects.get().token == TOKEN


def test_one_token_cannot_serve_two_bots(bot, other_bot, telegram):
    connect(bot, TOKEN)
    with pytest.raises(InputError, match="already connected"):
        connect(other_bot, TOKEN)


@pytest.mark.parametrize(
    ("info", "shown"),
    [
        ({"last_error_message": "SSL error", "last_error_date": 1_700_000_000}, "SSL error"),
        ({"url": "https://else.example"}, "no longer"),
    ],
)
def test_the_sweep_learns_telegrams_last_error(bot, api, telegram, settings, run_jobs, info, shown):
    settings.PUBLIC_URL = "https://bots.example"
    connect(bot, TOKEN)
    telegram.webhook |= info
    TelegramConnection.objects.update(checked_at=None)
    tasks.sweep()
    tasks.sweep()
    run_jobs()
    assert shown in api.get("channels").json()["telegram"]["last_error"]
    assert telegram.requests.count("getWebhookInfo") == 1
