import pytest

from tests.support.documents import give_documents

KETTLES = """# Aurora kettle

The Aurora kettle boils 1.7 litres. It costs 40 euros and weighs 900 grams.

# Borealis toaster

The Borealis toaster takes four slices. Spare parts cost little, and it costs 55 euros.

# Payment

You can pay by card or in cash.
"""


@pytest.fixture(params=["words only", "real_embedder"], autouse=True)
def with_and_without_vectors(request):
    if request.param == "real_embedder":
        request.getfixturevalue("real_embedder")


def test_a_pronoun_keeps_the_product_and_a_new_question_leaves_it(shop, ask):
    ask("Расскажите про AB-1234")
    assert "24 месяца" in ask("а гарантия на него?")["reply"]
    assert "картой" in ask("как оплатить?")["reply"]


def test_a_question_without_a_subject_is_about_the_last_product(shop, ask):
    ask("Расскажите про AB-1243")
    ask("спасибо")
    assert "6100" in ask("какая цена?")["reply"]
    ask("а AB-1234?")
    assert "24 месяца" in ask("какая гарантия?")["reply"]


def test_an_unrelated_question_does_not_inherit_the_product(shop, ask):
    ask("Расскажите про AB-1234")
    assert ask("велосипеды есть?")["sources"] == []


def test_a_product_named_in_words_is_followed_too(bot, ask):
    give_documents(bot, kettles=KETTLES)
    ask("Tell me about the Aurora kettle")
    assert "40 euros" in ask("How much does it cost?")["reply"]
    assert "cash" in ask("Is it possible to pay by card?")["reply"]


def test_one_persons_topic_is_not_anothers(shop, ask):
    ask("Расскажите про AB-1234", user="first")
    ask("Расскажите про AB-1243", user="second")
    assert "24 месяца" in ask("а гарантия на него?", user="first")["reply"]
