import pytest

from tests.support.documents import CATALOGUE, PAYMENT, PRICE_LIST, WARRANTY, give_documents, give_file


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


@pytest.fixture
def outfitter(bot):
    """A Russian bot with a price list, warranty terms and payment terms."""
    bot.language = "ru"
    bot.save()
    give_file(bot, "prices.csv", PRICE_LIST)
    give_documents(bot, warranty=WARRANTY, payment=PAYMENT)
    return bot


@pytest.fixture
def prompt(fake_llm):
    """All the text of the model's last request."""
    return lambda: "\n".join(message["content"] for message in fake_llm.requests[-1]["messages"])


@pytest.fixture(params=["words only", "real_embedder"])
def with_and_without_vectors(request):
    if request.param == "real_embedder":
        request.getfixturevalue("real_embedder")
