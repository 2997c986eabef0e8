"""Each stand-in refuses what its provider refuses, in that provider's words."""

import json
from itertools import pairwise

import pytest

from forjbot_core.inference.chat import ChatError, Usage
from forjbot_core.inference.chat_probe import Ability, probe_model
from tests.support.fake_llm import Scripted, failure, reply

CALLS = [("memory_hint", {"note": "кот"}), ("save_lead", {"phone": "123"})]
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
DETAILS = [
    {"type": "reasoning.text", "text": "They have a cat.", "signature": "Et8B", "index": 0},
    {"type": "reasoning.encrypted", "data": "AAAA", "index": 0},
    {"type": "reasoning.encrypted", "data": "BBBB", "index": 0},
]
TOOL_ROUND = [
    {
        "role": "assistant",
        "content": "One moment.",
        "tool_calls": [{"id": "a", "function": {"name": "memory_hint", "arguments": '{"note": "a cat"}'}}],
    },
    {"role": "tool", "tool_call_id": "a", "content": "Noted well."},
]


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def ask(request, chat):
    def complete(messages, **options):
        pieces = []
        completion = chat.complete(messages, on_text=pieces.append if request.param else None, **options)
        assert "".join(pieces) == (completion.text if request.param else "")
        return completion

    return complete


def calling_messages(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def gemini(body):
    if not (earlier := calling_messages(body)):
        scripted = reply("", CALLS) if len(body["messages"][-1]["content"]) < 20 else reply("done")
        for call in scripted.message.get("tool_calls", [])[:1]:
            call["extra_content"] = SIGNATURE
        return scripted
    if earlier[0]["tool_calls"][0].get("extra_content") != SIGNATURE:
        message = "Function call is missing a thought_signature in functionCall parts. This is required for tools."
        return Scripted(status=400, raw=[{"error": {"code": 400, "message": message}}])
    return "done"


def deepseek(body):
    if any(message["role"] == "assistant" and "reasoning_content" not in message for message in body["messages"]):
        return failure(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    if not (earlier := calling_messages(body)):
        return reply("", CALLS, reasoning_content="They have a cat.")
    return "done" if earlier[0]["reasoning_content"] == "They have a cat." else "lost my thread"


def from_openrouter(raw, status=400):
    return {"error": {"message": "Provider returned error", "code": status, "metadata": {"raw": raw}}}


def openrouter(body):
    if not (earlier := calling_messages(body)):
        return reply("", CALLS, reasoning_details=DETAILS)
    if earlier[0].get("reasoning_details") != DETAILS:
        return Scripted(status=400, raw=from_openrouter("Invalid `signature` in `thinking` block"))
    return "done"


def tool_round(ask, messages, tools, chosen=slice(None)):
    first = ask(messages, tools=tools)
    calls = first.tool_calls[chosen]
    results = [{"role": "tool", "tool_call_id": call.id, "content": "Saved."} for call in calls]
    return ask([*messages, first.as_message(calls), *results], tools=tools)


@pytest.mark.parametrize("provider", [gemini, deepseek, openrouter])
@pytest.mark.parametrize("chosen", [slice(None), slice(1, 2)], ids=["all calls", "the second call"])
def test_what_a_provider_wants_back_is_sent_back(ask, fake_llm, hello, tools, provider, chosen):
    fake_llm.responder = provider
    assert tool_round(ask, hello, tools, chosen).text == "done"
    _, second = fake_llm.requests
    sent = [call["function"] for call in calling_messages(second)[0]["tool_calls"]]
    assert [(call["name"], json.loads(call["arguments"])) for call in sent] == CALLS[chosen]


def test_a_message_holds_nothing_that_the_server_did_not_send(ask, fake_llm, hello, tools):
    fake_llm.say("Hi", CALLS, reasoning="hm")
    completion = ask(hello, tools=tools)
    assert completion.as_message([]) == {"role": "assistant", "content": "Hi"}
    assert [set(call) for call in completion.as_message()["tool_calls"]] == [{"id", "type", "function"}] * 2


def test_deepseek_takes_stored_answers_whose_reasoning_is_gone(ask, fake_llm, hello, tools):
    fake_llm.responder = deepseek
    history = [*hello, {"role": "assistant", "content": "Hi"}, {"role": "user", "content": "I have a cat"}]
    assert tool_round(ask, history, tools).text == "done"


def test_a_server_that_refuses_its_own_reasoning_does_not_get_it(ask, fake_llm, hello, tools):
    def respond(body):
        if any("reasoning_content" in message for message in body["messages"]):
            return failure(400, "'messages.2': property 'reasoning_content' is unsupported")
        return "done" if calling_messages(body) else reply("", CALLS, reasoning_content="hm")

    fake_llm.responder = respond
    assert tool_round(ask, hello, tools).text == "done"


def test_a_missing_signature_does_not_cost_the_tools(ask, fake_llm, hello, tools):
    fake_llm.responder = gemini
    completion = ask([*hello, *TOOL_ROUND], tools=tools)
    assert (completion.text, completion.tools_dropped, fake_llm.requests[-1]["tools"]) == ("done", False, tools)


@pytest.mark.parametrize(
    "cut",
    [
        reply("The price", finish_reason="length", reasoning_content="let me see " * 250),
        reply(f"<think>{'let me see ' * 250}</think>The price", finish_reason="length"),
        reply(None, finish_reason="length"),
        failure(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
    ids=["field", "tags", "empty", "400"],
)
def test_an_answer_that_reasoning_cut_is_asked_for_again(ask, fake_llm, hello, cut):
    fake_llm.responder = lambda body: "It costs five." if body["max_tokens"] > 800 else cut
    for _ in range(2):
        completion = ask(hello)
        assert (completion.text, completion.truncated) == ("It costs five.", False)
    assert [body["max_tokens"] for body in fake_llm.requests] == [800, 4896, 4896]


def test_reasoning_seen_only_in_the_total_is_counted_and_given_room(chat, fake_llm, hello):
    fake_llm.usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 810}
    fake_llm.say("It co", finish_reason="length")
    completion = chat.complete(hello)
    assert (completion.text, completion.usage) == ("OK", Usage(20, 1600))


def test_a_cut_stream_that_was_shown_is_not_repeated_but_the_next_has_room(chat, fake_llm, hello):
    fake_llm.usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 810}
    fake_llm.say("It co", finish_reason="length")
    pieces = []
    assert chat.complete(hello, on_text=pieces.append).truncated
    chat.complete(hello)
    assert (pieces, [body["max_tokens"] for body in fake_llm.requests]) == (["It co"], [800, 4896])


@pytest.mark.parametrize("text", ["A long answer", "<think>\n\n</think>\nA long answer"])
def test_an_answer_that_is_merely_long_is_not_asked_for_again(ask, fake_llm, hello, text):
    fake_llm.say(text, finish_reason="length")
    assert (ask(hello).truncated, len(fake_llm.requests)) == (True, 1)


def test_room_that_does_not_fit_the_context_is_reduced(ask, fake_llm, hello):
    fake_llm.say("", finish_reason="length", reasoning="hm")
    too_much = failure(400, "This model's maximum context length is 4096 tokens.")
    fake_llm.responder = lambda body: too_much if body["max_tokens"] > 4000 else "done"
    assert ask(hello).text == "done"
    assert [body["max_tokens"] for body in fake_llm.requests] == [800, 4896, 1824]


def test_a_model_that_never_finishes_is_an_error(ask, fake_llm, hello):
    fake_llm.responder = lambda body: failure(400, "Could not finish the message because max_tokens was reached.")
    with pytest.raises(ChatError, match="Could not finish"):
        ask(hello)
    assert len(fake_llm.requests) == 2


def gpt(body):
    if "max_tokens" in body:
        return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "tools" in body and body.get("reasoning_effort") != "none":
        return failure(
            400,
            "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        )
    return reply("", CALLS) if "tools" in body and not calling_messages(body) else "done"


def test_gpt_keeps_its_tools_and_reasons_when_it_has_none(ask, fake_llm, hello, tools):
    fake_llm.responder = gpt
    completion = tool_round(ask, hello, tools)
    assert (completion.text, completion.tools_dropped, fake_llm.requests[-1]["tools"]) == ("done", False, tools)
    ask(hello)
    assert "reasoning_effort" not in fake_llm.requests[-1]


def in_turn(roles):
    return roles == [("user", "assistant")[number % 2] for number in range(len(roles))]


def gemma(body):
    roles = [message["role"] for message in body["messages"]]
    if roles[0] == "system":
        return failure(500, "System role not supported")
    return "done" if in_turn(roles) else failure(500, "Conversation roles must alternate user/assistant/user/...")


def mistral(body):
    roles = [message["role"] for message in body["messages"] if message["role"] != "tool"]
    if in_turn(roles[roles[0] == "system" :]):
        return "done"
    return failure(400, "After the optional system message, conversation roles must alternate user/assistant/...")


@pytest.mark.parametrize(("template", "first_role"), [(gemma, "user"), (mistral, "system")])
@pytest.mark.parametrize("ending", [[], TOOL_ROUND], ids=["plain", "tool round"])
def test_a_strict_template_gets_every_word_in_order(ask, fake_llm, template, first_role, ending):
    fake_llm.responder = template
    roles = ["system", "system", "assistant", "assistant", "user", "user", "system", "assistant", "user"]
    messages = [{"role": role, "content": f"text-{number}"} for number, role in enumerate(roles)]
    messages.append({"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:text-9"}}]})
    assert ask([*messages, *ending]).text == "done"
    sent = fake_llm.requests[-1]["messages"]
    texts = [f"text-{number}" for number in range(10)] + [message["content"] for message in ending]
    assert all(left < right for left, right in pairwise(map(json.dumps(sent).index, texts)))
    assert sent[0]["role"] == first_role


def test_a_trailing_assistant_message_is_not_taken_for_a_prefill(ask, fake_llm, hello):
    fake_llm.responder = lambda body: " and so on" if body["messages"][-1]["role"] == "assistant" else "A new message"
    messages = [*hello, {"role": "assistant", "content": "Hello"}]
    assert ask(messages).text == "A new message"
    assert fake_llm.requests[0]["messages"][:3] == messages


def toolless(body):
    if "tools" in body or calling_messages(body) or any(message["role"] == "tool" for message in body["messages"]):
        return failure(400, "gemma:2b does not support tools")
    return "done"


def test_dropped_tools_are_reported_each_time_and_earlier_rounds_become_text(ask, fake_llm, hello, tools):
    fake_llm.responder = toolless
    assert [ask([*hello, *TOOL_ROUND], tools=tools).tools_dropped for _ in range(2)] == [True, True]
    sent = str(fake_llm.requests[-1]["messages"])
    assert all(text in sent for text in ("One moment.", "a cat", "Noted well."))
    assert not ask(hello).tools_dropped


@pytest.mark.parametrize("status", [400, 200])
@pytest.mark.parametrize("encode", [json.dumps, dict], ids=["text", "object"])
def test_a_gateways_hidden_cause_is_named_without_any_key(chat, fake_llm, hello, status, encode):
    raw = {"error": {"message": "Region blocked for sk-very-secret, sk-ant-upstream99 and ?key=0123456789abcdef"}}
    fake_llm.send(from_openrouter(encode(raw)), status)
    with pytest.raises(ChatError) as caught:
        chat.complete(hello)
    assert str(caught.value).endswith("Provider returned error: Region blocked for ***, *** and ?key=***")


def test_a_hidden_cause_is_acted_on(ask, fake_llm, hello, tools):
    fake_llm.send(from_openrouter("Tool use is not supported"), 400)
    assert ask(hello, tools=tools).tools_dropped


@pytest.mark.parametrize(
    ("responder", "ability"),
    [
        (gpt, Ability.CALLS_TOOLS),
        (deepseek, Ability.CALLS_TOOLS),
        (lambda body: reply("", CALLS) if "tools" in body else "done", Ability.CALLS_TOOLS),
        (lambda body: "done", Ability.IGNORES_TOOLS),
        (toolless, Ability.REFUSES_TOOLS),
        (lambda body: "", Ability.SAYS_NOTHING),
        (lambda body: "" if calling_messages(body) else reply("", CALLS), Ability.SAYS_NOTHING),
    ],
)
def test_the_probe_tells_what_a_model_can_do(chat, fake_llm, responder, ability):
    fake_llm.responder = responder
    probe = probe_model(chat)
    assert (probe.ability, probe.said) == (ability, "" if ability is Ability.SAYS_NOTHING else "done")
    if ability is Ability.CALLS_TOOLS:
        assert fake_llm.requests[-1]["messages"][-1]["role"] == "tool"
