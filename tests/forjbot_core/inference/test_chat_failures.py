import json
from dataclasses import replace

import pytest

from forjbot_core.inference import chat_transport
from forjbot_core.inference.chat import ChatClient, ChatError
from tests.support.model_server import LoopbackServer


class Dripping(LoopbackServer):
    def __init__(self, opening):
        super().__init__()
        self.opening = opening

    def handle(self, http, raw):
        http.wfile.write(self.opening)
        while not self.stopped.wait(0.02):
            http.wfile.write(b"a")
        http.close_connection = True


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_failure_is_retried(chat, fake_llm, hello, status):
    fake_llm.fail(status, times=2)
    assert chat.complete(hello).text == "OK"


def test_retries_are_bounded(chat, fake_llm, hello):
    fake_llm.fail(500, "out of memory", times=10)
    with pytest.raises(ChatError, match="500: out of memory") as caught:
        chat.complete(hello)
    assert caught.value.transient
    assert len(fake_llm.requests) == 3


def test_retry_after_is_obeyed_unless_it_outlasts_the_deadline(chat, fake_llm, hello, monkeypatch):
    pauses = []
    monkeypatch.setattr(chat_transport.time, "sleep", pauses.append)
    fake_llm.fail(429, times=1, retry_after=7)
    fake_llm.fail(429, times=1, retry_after=3600)
    with pytest.raises(ChatError) as caught:
        chat.complete(hello)
    assert (pauses, caught.value.retry_after) == ([7], 3600)


@pytest.mark.parametrize("opening", [b"", b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_for_ever_meets_the_deadline(chat, hello, opening):
    with Dripping(opening) as server, pytest.raises(ChatError, match=r"timed out after 0\.2 s"):
        ChatClient(replace(chat.endpoint, base_url=server.address, timeout=0.2)).complete(hello)


def test_a_server_that_is_down_is_named(chat, fake_llm, hello):
    fake_llm.stop()
    with pytest.raises(ChatError, match=f"127.0.0.1:{fake_llm.port} cannot be reached"):
        chat.complete(hello)


@pytest.mark.parametrize("status", [400, 401, 403])
def test_a_key_that_the_server_quotes_stays_out_of_the_error(chat, fake_llm, hello, status):
    fake_llm.fail(status, "bad key sk-very-secret")
    with pytest.raises(ChatError, match=str(status)) as caught:
        chat.complete(hello)
    assert "secret" not in str(caught.value)
    assert not caught.value.transient


@pytest.mark.parametrize("change", [{"api_key": "ключ"}, {"api_key": "sk-a\nsecret"}, {"base_url": "no-scheme/v1"}])
def test_a_malformed_setting_is_an_error_without_the_key(chat, hello, change):
    with pytest.raises(ChatError) as caught:
        ChatClient(replace(chat.endpoint, **change)).complete(hello)
    assert "secret" not in str(caught.value)
    assert not caught.value.transient


@pytest.mark.parametrize(
    "rubbish",
    [
        b"<html>Welcome</html>",
        b"",
        b"\xff\xfe\x00",
        b"[" * 5000,
        [],
        {"choices": []},
        {"choices": [None]},
        {"choices": [{"message": "hi"}]},
        {"choices": [{"message": {"content": 5}}]},
        {"choices": [{"message": {"tool_calls": "x"}}]},
        {"error": {"message": "upstream failed", "code": 502}},
    ],
    ids=lambda value: repr(value)[:30],
)
def test_rubbish_is_an_error(chat, fake_llm, hello, rubbish):
    for _ in range(3):
        fake_llm.send(rubbish)
    with pytest.raises(ChatError):
        chat.complete(hello)


def test_a_stream_that_breaks_off_is_an_error_and_is_not_repeated(chat, fake_llm, hello):
    fake_llm.send(f"data: {json.dumps({'choices': [{'delta': {'content': 'The price is'}}]})}\n\n".encode())
    pieces = []
    with pytest.raises(ChatError, match="broke off"):
        chat.complete(hello, on_text=pieces.append)
    assert pieces == ["The price is"]


def test_text_that_postgresql_refuses_is_cleaned_both_ways(chat, fake_llm, tools):
    fake_llm.say("a\x00b\ud800", [("memory_hint", {"note": "c\x00\udfff", "weight": float("nan")})])
    completion = chat.complete([{"role": "user", "content": "\ud83d?"}], tools=tools)
    assert completion.text == "ab\ufffd"
    assert completion.tool_calls[0].arguments == {"note": "c\ufffd", "weight": None}
    assert fake_llm.requests[0]["messages"][0]["content"] == "\ufffd?"
