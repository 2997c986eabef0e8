import pytest

from forjbot_chat.models import Turn
from tests.support.documents import give_documents


def test_the_best_passage_is_the_reply_and_is_cited(shop, ask):
    answer = ask("Как оплатить заказ?")
    assert "наличными курьеру" in answer["reply"]
    assert [source["document"] for source in answer["sources"]] == ["payment.md"]
    assert any("No chat model" in reason for reason in answer["degraded"])


@pytest.mark.parametrize("question", ["сколько стоит ab1234?", "цена AB 1234", "АВ-1234 цена"])
def test_a_product_code_is_found_however_it_is_typed(shop, ask, question):
    assert "4500" in ask(question)["reply"]


def test_an_unknown_code_gets_no_neighbours_price(shop, ask):
    answer = ask("сколько стоит AB-9999?")
    assert answer["reply"].startswith("Не знаю")
    assert answer["sources"] == []
    assert Turn.objects.get().unanswered


@pytest.mark.parametrize(("language", "start"), [("en", "I don't know"), ("ru", "Не знаю"), ("pt", "Não sei")])
def test_a_message_in_no_language_gets_the_bots(bot, ask, language, start):
    bot.language = language
    bot.save()
    assert ask("XZ-900?")["reply"].startswith(start)


def test_greetings_and_a_tiny_corpus_do_not_hide_a_match(bot, real_embedder, ask):
    give_documents(bot, warranty="Гарантия на все насосы 2 года.", delivery="Доставка по городу 300 рублей.")
    assert "2 года" in ask("Здравствуйте! Подскажите, пожалуйста, а гарантия какая?")["reply"]
    assert ask("Вы продаёте велосипеды?")["sources"] == []


@pytest.mark.parametrize("text", ["Здравствуйте!", "спасибо большое", "ok", "Olá, tudo bem?", "👍"])
def test_small_talk_is_not_an_unanswered_question(shop, ask, text):
    assert "Не знаю" not in ask(text)["reply"]
    assert not Turn.objects.get().unanswered


def test_a_model_that_is_down_leaves_the_best_passage(shop, fake_llm, ask):
    fake_llm.fail(503)
    answer = ask("Как оплатить заказ?")
    assert "наличными курьеру" in answer["reply"]
    assert any("503" in reason for reason in answer["degraded"])


def test_documents_are_not_searched_when_retrieval_is_off(shop, ask):
    shop.rag_enabled = False
    shop.save()
    assert ask("Как оплатить заказ?")["sources"] == []


def test_a_contact_left_by_itself_gets_thanks(shop, ask):
    assert "контакт сохранён" in ask("мой телефон +7 900 000-00-00")["reply"]
    assert not Turn.objects.get().unanswered
    assert "наличными курьеру" in ask("Как оплатить заказ? Мой телефон +7 900 000-00-00")["reply"]


@pytest.mark.parametrize(
    ("question", "price", "warranty"),
    [
        ("сколько стоит ab1234?", "Артикул: AB-1234, насос садовый, цена: 4500", "Гарантия на AB-1234 два года"),
        ("how much is the ab1234?", "Code: AB-1234, garden pump, price: 4500", "AB-1234 warranty: two years"),
        ("quanto custa a ab1234?", "Código: AB-1234, bomba de jardim, preço: 4500", "AB-1234: garantia de um ano"),
    ],
)
def test_asking_what_it_costs_finds_the_price(bot, ask, question, price, warranty):
    give_documents(bot, prices=price, warranty=warranty)
    assert "4500" in ask(question)["reply"]


@pytest.mark.parametrize(
    ("text", "start"), [("oi bom dia", "Olá"), ("Do you sell bicycles?", "I don't know"), ("привет", "Здравствуйте")]
)
def test_the_reply_is_in_the_persons_language(shop, ask, text, start):
    assert ask(text)["reply"].startswith(start)


@pytest.mark.parametrize("text", ["???", "😡"])
def test_a_message_without_words_gets_no_greeting(shop, ask, text):
    assert ask(text)["reply"].startswith("Я на связи")


@pytest.mark.parametrize(
    ("text", "start"), [("можно оператора?", "Зову оператора"), ("quero falar com um atendente pfv", "Chamei")]
)
def test_a_request_for_a_human_is_obeyed_in_its_language(shop, ask, text, start):
    assert ask(text)["reply"].startswith(start)


def test_the_operators_own_phrases_are_used(shop, ask, request):
    shop.greeting, shop.do_not_know = "Привет, я {бот}!", "Уточню у коллег."
    shop.save()
    assert ask("/start")["reply"] == ask("добрый день")["reply"] == "Привет, я {бот}!"
    assert ask("газонокосилки")["reply"] == "Уточню у коллег."
    request.getfixturevalue("fake_llm").say("Уточню у коллег.")
    answer = ask("Можно оплатить заказ биткоинами?")
    assert answer["sources"] == [] and Turn.objects.filter(unanswered=True).count() == 2
