import pytest

from tests.support.documents import CATALOGUE, PAYMENT, give_documents


@pytest.fixture
def ask(api):
    def ask(text, user="customer-1", **fields):
        response = api.post("chat", {"user": user, "text": text, **fields})
        assert response.status_code == 200, response.content
        return response.json()

    return ask


@pytest.fixture
def shop(bot):
    """A Russian bot with a catalogue and payment terms."""
    bot.language = "ru"
    bot.save()
    give_documents(bot, catalogue=CATALOGUE, payment=PAYMENT)
    return bot
