from forjbot_chat.models import Turn
from memory.models import UserFact
from tests.support.fake_llm import reply

NOTE = ("memory_hint", {"note": "Prefers mornings"})


def test_text_with_a_tool_call_ends_the_turn(fake_llm, ask):
    fake_llm.say("Noted.", [NOTE])
    assert ask("I prefer mornings")["reply"] == "Noted."
    assert len(fake_llm.requests) == 1
    assert UserFact.objects.get().value == "Prefers mornings"


def test_a_bare_tool_call_is_answered_and_the_model_asked_again(fake_llm, ask):
    fake_llm.say("", [NOTE])
    fake_llm.say("Done.")
    assert ask("I prefer mornings")["reply"] == "Done."
    assert fake_llm.requests[1]["messages"][-1]["role"] == "tool"


def test_a_model_that_only_calls_tools_is_stopped(fake_llm, ask):
    fake_llm.responder = lambda body: reply("", [NOTE])
    answer = ask("I prefer mornings")
    assert len(fake_llm.requests) == 3
    assert "tools" not in fake_llm.requests[-1]
    assert answer["reply"].startswith("I don't know")
    assert UserFact.objects.count() == 1


def test_a_tool_that_is_switched_off_is_neither_offered_nor_obeyed(bot, fake_llm, ask):
    bot.tool_memory_hint = False
    bot.save()
    fake_llm.say("Noted.", [NOTE])
    ask("I prefer mornings")
    assert "memory_hint" not in [tool["function"]["name"] for tool in fake_llm.requests[0]["tools"]]
    assert not UserFact.objects.exists()


def test_bad_calls_are_refused_and_traced(fake_llm, ask):
    fake_llm.say("Here.", [("memory_hint", {"note": 5}), ("attach_document_image", {"image_id": 1}), ("rm", {})])
    assert ask("Show me")["images"] == []
    assert [call["result"].split(":")[0] for call in Turn.objects.get().trace["tool_calls"]] == ["Refused"] * 3
