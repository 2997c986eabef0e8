import pytest
from django.test import Client

from forjbot_chat.channels.telegram.connect import keep_token
from tests.support.fake_telegram import TOKEN, FakeTelegram, message_update


@pytest.fixture
def telegram(monkeypatch):
    with FakeTelegram() as server:
        monkeypatch.setenv("FORJBOT_TELEGRAM_URL", server.address)
        yield server
    assert not server.violations


@pytest.fixture
def connection(bot, telegram):
    return keep_token(bot, TOKEN)


@pytest.fixture
def post_update(connection):
    client = Client(headers={"X-Telegram-Bot-Api-Secret-Token": connection.webhook_secret})

    def post_update(update, status=200):
        response = client.post("/webhooks/telegram/shop", update, content_type="application/json")
        assert response.status_code == status, response.content
        return update

    return post_update


@pytest.fixture
def write(post_update):
    """A person writes to the bot in Telegram. Returns the update."""
    return lambda text=None, **fields: post_update(message_update(text, **fields))


@pytest.fixture
def configure(bot):
    def configure(**settings):
        for name, value in settings.items():
            setattr(bot, name, value)
        bot.save()

    return configure
