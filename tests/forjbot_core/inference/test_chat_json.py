import pytest

from forjbot_core.inference.chat import ChatError, Usage
from tests.support.fake_llm import failure

SCHEMA = {"type": "object", "properties": {"facts": {"type": "array"}}}


@pytest.mark.parametrize(
    "text",
    [
        '{"facts": ["a"]}',
        '```json\n{"facts": ["a"]}\n```',
        'Here they are [as asked]: {"facts": ["a"]} Anything else?',
        '<think>{"facts": ["draft"]}</think>{"facts": ["a\\u0000"]}',
    ],
)
def test_json_is_found_in_what_surrounds_it(chat, fake_llm, hello, text):
    fake_llm.say(text)
    assert chat.complete_json(hello, SCHEMA) == ({"facts": ["a"]}, Usage(10, 5))
    assert fake_llm.requests[0]["temperature"] == 0
    assert fake_llm.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


def test_tags_inside_json_strings_are_data(chat, fake_llm, hello):
    fake_llm.say({"facts": ["I typed </think> and <tool_call>"]})
    assert chat.complete_json(hello, SCHEMA)[0] == {"facts": ["I typed </think> and <tool_call>"]}


@pytest.mark.parametrize(
    ("text", "finish_reason"),
    [('{"facts": [{"a": 1}, {"b"', "stop"), ('{"facts": []}', "length"), ("I cannot.", "stop"), ("", "stop")],
)
def test_cut_or_missing_json_is_an_error_that_still_counts_its_tokens(chat, fake_llm, hello, text, finish_reason):
    fake_llm.say(text, finish_reason=finish_reason)
    with pytest.raises(ChatError, match="JSON") as caught:
        chat.complete_json(hello, SCHEMA)
    assert caught.value.usage == Usage(10, 5)


def test_a_server_without_response_format_gets_the_schema_in_the_prompt(chat, fake_llm, hello):
    refusal = failure(400, "response_format is not supported")
    fake_llm.responder = lambda body: refusal if "response_format" in body else {"facts": []}
    assert chat.complete_json(hello, SCHEMA)[0] == {"facts": []}
    formats = [body.get("response_format", {}).get("type") for body in fake_llm.requests]
    assert formats == ["json_schema", "json_object", None]
    assert '"facts"' in fake_llm.requests[-1]["messages"][0]["content"]
