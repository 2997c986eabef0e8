import json

import pytest

HINT = '{"name": "memory_hint", "arguments": {"note": "кот"}}'


def streamed(chat, hello, **options):
    pieces = []
    completion = chat.complete(hello, on_text=pieces.append, **options)
    assert "".join(pieces) == completion.text
    return completion, pieces


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("<think>secret</think>\n\nДа.", "Да."),
        ("<THINKING>secret</THINKING>Да.<think>more</think>", "Да."),
        ("[THINK]secret[/THINK]Да.", "Да."),
        ("<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>Да.", "Да."),
        ("<think>never closed", ""),
        ("Давление <5 бар, [см. 2] {x}", "Давление <5 бар, [см. 2] {x}"),
        ("Models write `<think>` and `</think>` first.", "Models write `<think>` and `</think>` first."),
    ],
)
def test_reasoning_reaches_neither_the_text_nor_the_stream(chat, fake_llm, hello, content, answer):
    fake_llm.default, fake_llm.piece_length = content, 1
    assert chat.complete(hello).text == answer
    assert streamed(chat, hello)[0].text == answer


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_in_a_field_of_its_own_is_ignored(chat, fake_llm, hello, field):
    fake_llm.say(None, **{field: "secret"})
    fake_llm.say("An answer in several pieces", **{field: "secret"})
    assert chat.complete(hello).text == ""
    completion, pieces = streamed(chat, hello)
    assert completion.text == "An answer in several pieces"
    assert len(pieces) > 3


def test_content_in_parts_keeps_only_the_text(chat, fake_llm, hello):
    parts = [{"type": "thinking", "text": "secret"}, {"type": "text", "text": "Sim."}]
    fake_llm.send({"choices": [{"message": {"content": parts}}]})
    assert chat.complete(hello).text == "Sim."


def test_once_a_template_is_seen_to_open_the_reasoning_streams_wait_for_its_end(chat, fake_llm, hello):
    fake_llm.default = "the user greets me</think>Hello"
    assert chat.complete(hello).text == "Hello"
    assert streamed(chat, hello)[0].text == "Hello"


def test_a_server_that_ignores_streaming_still_delivers_the_text(chat, fake_llm, hello):
    fake_llm.send({"choices": [{"message": {"content": "Whole"}, "finish_reason": "length"}]})
    completion, pieces = streamed(chat, hello)
    assert (pieces, completion.truncated) == (["Whole"], True)


def test_streamed_calls_are_put_together_and_a_broken_one_is_dropped(chat, fake_llm, hello, tools):
    fake_llm.say("Ok", [("memory_hint", {"note": "a long note"}), ("save_lead", '{"phone": "+7'), ("save_lead", "")])
    calls = streamed(chat, hello, tools=tools)[0].tool_calls
    assert [(call.name, call.arguments) for call in calls] == [
        ("memory_hint", {"note": "a long note"}),
        ("save_lead", {}),
    ]


def test_streamed_calls_that_share_an_index_stay_apart(chat, fake_llm, hello, tools):
    calls = [
        {"index": 0, "id": note, "function": {"name": "memory_hint", "arguments": {"note": note}}} for note in "ab"
    ]
    events = [json.dumps({"choices": [{"delta": {"tool_calls": [call]}}]}) for call in calls]
    fake_llm.send("".join(f"data: {event}\r\n\r\n" for event in [*events, "[DONE]"]).encode())
    assert [call.arguments["note"] for call in streamed(chat, hello, tools=tools)[0].tool_calls] == ["a", "b"]


def test_a_call_that_was_only_thought_about_is_not_made(chat, fake_llm, hello, tools):
    fake_llm.say(f"<think>maybe <tool_call>{HINT}</tool_call></think>No need.")
    assert chat.complete(hello, tools=tools).tool_calls == []
