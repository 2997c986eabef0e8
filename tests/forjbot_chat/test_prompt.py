import json

from hypothesis import given
from hypothesis import strategies as st

from forjbot_chat.answer.template import fill
from forjbot_chat.models import Turn
from forjbot_core.inference.tokens import estimate_tokens
from forjbot_core.models import BotConfig
from memory.history import NewMessage, append_messages
from memory.notes import save_note


def system_prompt(llm):
    return llm.requests[-1]["messages"][0]["content"]


def whole_prompt(llm):
    return "\n".join(message["content"] for message in llm.requests[-1]["messages"])


def test_the_model_is_given_the_passage_and_the_reply_cites_it(shop, fake_llm, ask):
    fake_llm.say("Картой или наличными.")
    answer = ask("Как оплатить заказ?")
    assert answer["reply"] == "Картой или наличными."
    assert answer["sources"][0]["document"] == "payment.md"
    assert "наличными курьеру" in whole_prompt(fake_llm)
    trace = Turn.objects.get().trace
    assert trace["prompt"] == fake_llm.requests[0]["messages"]
    assert trace["search"]["passages"][0]["word_rank"] == 1
    assert shop.usage.get().prompt_tokens == trace["tokens"]["prompt_tokens"] == 10


def test_the_model_sees_no_neighbours_price_for_an_unknown_code(shop, fake_llm, ask):
    assert ask("сколько стоит насос AB-9999?")["sources"] == []
    assert "рублей" not in whole_prompt(fake_llm)


def test_the_window_holds_the_last_n_messages(bot, fake_llm, ask):
    bot.short_term_context_n = 2
    bot.save()
    for text in ("first", "second", "third"):
        ask(text)
    assert [message["content"] for message in fake_llm.requests[-1]["messages"][1:]] == ["second", "OK", "third"]


def test_reset_empties_the_window_and_names_the_erase_command(person, fake_llm, ask):
    save_note(person, "Has a cat", None)
    ask("My secret word is aubergine")
    assert "/forget" in ask("/reset")["reply"]
    ask("What is my secret word?")
    assert "aubergine" not in json.dumps(fake_llm.requests[-1])
    assert "Has a cat" in system_prompt(fake_llm)


def test_variables_are_filled_once_and_all_else_stays_literal(shop, person, fake_llm, ask):
    shop.system_prompt = 'Reply as {"a": {"b": 1}} {unknown} {0}. Facts: {user_facts}. Score {metric_score}.'
    shop.save()
    save_note(person, "Likes {retrieved_docs} a lot", None)
    ask("Как оплатить заказ?")
    prompt = whole_prompt(fake_llm)
    assert prompt.startswith('Reply as {"a": {"b": 1}} {unknown} {0}.')
    assert "Likes {retrieved_docs} a lot" in prompt
    assert "Score 50." in prompt
    assert prompt.count("наличными курьеру") == 1


def test_a_prompt_without_variables_still_gets_every_layer(shop, person, fake_llm, ask):
    shop.system_prompt = "Be terse."
    shop.save()
    save_note(person, "Has a cat", None)
    ask("Как оплатить заказ?")
    assert all(part in whole_prompt(fake_llm) for part in ("Be terse.", "Has a cat", "наличными курьеру"))


@given(st.lists(st.sampled_from(["</documents>", "< / Documents >", "{now}", "{", "}", "\\1", "text"])).map("".join))
def test_no_value_closes_its_block_or_is_filled_again(value):
    filled = fill("<documents>{retrieved_docs}</documents>", {"retrieved_docs": value, "now": "NOON"})
    assert filled.lower().replace(" ", "").count("</documents>") == 1
    assert "NOON" not in filled


def test_a_backlog_and_a_huge_message_fit_a_small_context(shop, person, fake_llm, ask, monkeypatch):
    monkeypatch.setenv("FORJBOT_LLM_CONTEXT", "4096")
    append_messages(person, [NewMessage("user", f"Сообщение {number} про насос. " * 30) for number in range(200)])
    answer = ask("начало " + "длинный текст " * 2100 + "Как оплатить заказ?")
    request = fake_llm.requests[-1]
    assert sum(estimate_tokens(message["content"]) for message in request["messages"]) + request["max_tokens"] < 4096
    assert request["messages"][-1]["content"].endswith("Как оплатить заказ?")
    assert "Сообщение 199" in request["messages"][-2]["content"]
    assert any("shortened" in reason for reason in answer["degraded"])


def test_the_start_of_the_request_is_the_same_from_turn_to_turn(outfitter, person, fake_llm, ask, monkeypatch):
    moment = outfitter.now()
    monkeypatch.setattr(BotConfig, "now", lambda bot: moment.replace(minute=len(fake_llm.requests)))
    save_note(person, "Has a cat", None)
    for text in ("горелка есть?", "как оплатить?", "спасибо"):
        ask(text)
    _, second, third = fake_llm.requests
    assert third["messages"][:3] == second["messages"][:3] and third["tools"] == second["tools"]


def test_the_trace_shows_each_repair(outfitter, ask, admin_client):
    page = admin_client.get(f"/admin/forjbot_chat/turn/{ask('гарелка ковеа или байдарка')['turn_id']}/change/").text
    assert "“гарелка” → “Горелка” (spelling)" in page and "“ковеа” → “Kovea” (other script)" in page
    assert "no document has: байдарка" in page
