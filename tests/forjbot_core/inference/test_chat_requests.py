from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from forjbot_core.inference.chat import ChatError, Usage, endpoint_from_env
from tests.support.fake_llm import failure, reply


def test_a_plain_call_sends_the_key_and_does_not_stream(chat, fake_llm, hello):
    fake_llm.say("Здравствуйте")
    completion = chat.complete(hello)
    assert (completion.text, completion.usage, completion.truncated) == ("Здравствуйте", Usage(10, 5), False)
    assert fake_llm.requests == [{"model": "scripted", "messages": hello, "max_tokens": 800}]
    assert fake_llm.headers[0]["Authorization"] == "Bearer sk-very-secret"


def test_usage_is_estimated_when_the_server_gives_none(chat, fake_llm):
    fake_llm.usage = None
    fake_llm.say("word " * 100)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 100_000}}
    usage = chat.complete([{"role": "user", "content": [{"type": "text", "text": "what?"}, picture]}]).usage
    assert 100 <= usage.completion_tokens <= 200
    assert 100 <= usage.prompt_tokens <= 2000


def test_fifty_threads_are_served_at_once_and_each_gets_its_own_reply(chat, fake_llm):
    everyone = Barrier(50, timeout=30)

    def echo(body):
        everyone.wait()
        return body["messages"][0]["content"]

    fake_llm.responder = echo
    texts = [f"text {number}" for number in range(50)]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(lambda text: chat.complete([{"role": "user", "content": text}]).text, texts)) == texts


@pytest.mark.parametrize(
    ("field", "status", "message"),
    [
        ("max_tokens", 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0.2 with this model."),
        ("tools", 400, "gemma:2b does not support tools"),
        ("tools", 404, "No endpoints found that support tool use."),
        ("tools", 500, "tools param requires --jinja flag"),
        ("stream_options", 422, "Unknown field: stream_options"),
    ],
)
def test_a_refused_field_is_given_up_and_not_tried_again(chat, fake_llm, hello, tools, field, status, message):
    fake_llm.responder = lambda body: failure(status, message) if field in body else "fine"
    for _ in range(2):
        assert chat.complete(hello, tools=tools, temperature=0.2, on_text=lambda _: None).text == "fine"
    first, second, third = fake_llm.requests
    assert set(first) - set(second) == {field}
    assert second == third
    assert 800 in (second.get("max_tokens"), second.get("max_completion_tokens"))


def test_a_full_context_is_not_mistaken_for_a_refusal_of_tools(chat, fake_llm, hello, tools):
    fake_llm.fail(400, "The maximum context length is 4096 tokens; you sent 5000 in the messages and tools")
    with pytest.raises(ChatError, match="context length"):
        chat.complete(hello, tools=tools)
    assert len(fake_llm.requests) == 1


def test_a_template_without_a_system_role_gets_the_prompt_in_the_first_message(chat, fake_llm, hello):
    fake_llm.fail(400, "System role not supported")
    chat.complete(hello)
    assert fake_llm.requests[1]["messages"] == [{"role": "user", "content": "Be brief.\n\nПривет"}]


def test_a_model_that_spent_its_limit_on_reasoning_gets_more_room(chat, fake_llm, hello):
    spent = reply("", finish_reason="length", reasoning_content="hmm")
    fake_llm.responder = lambda body: "done" if body["max_tokens"] > 800 else spent
    completion = chat.complete(hello)
    assert (completion.text, completion.usage) == ("done", Usage(20, 10))


def test_a_voice_note_is_uploaded_under_a_name_that_servers_accept(chat, fake_llm):
    fake_llm.transcript = " нужен насос\n"
    fake_llm.fail(503, times=1)
    assert chat.transcribe(b"OggS-bytes", "voice.oga") == "нужен насос"
    assert b'filename="voice.ogg"' in fake_llm.uploads[1]
    assert b"OggS-bytes" in fake_llm.uploads[1]


def test_the_environment_names_the_default_model(fake_llm, monkeypatch):
    monkeypatch.setenv("FORJBOT_LLM_KEY", "sk-hidden")
    monkeypatch.setenv("FORJBOT_LLM_CONTEXT", "4096")
    endpoint = endpoint_from_env()
    assert (endpoint.base_url, endpoint.api_key, endpoint.context_tokens) == (fake_llm.url, "sk-hidden", 4096)
    assert "sk-hidden" not in repr(endpoint)
    monkeypatch.setenv("FORJBOT_LLM_TIMEOUT", "soon")
    with pytest.raises(ChatError, match="FORJBOT_LLM_TIMEOUT must be a positive number"):
        endpoint_from_env()
