import json
import random

import pytest

from forjbot_core.inference.chat_dialect import Dialect
from forjbot_core.inference.chat_reply import Reply

HINT = '{"name": "memory_hint", "arguments": {"note": "кот"}}'
PYTHON = "{'name': 'memory_hint', 'arguments': {'note': 'кот'}}"
CLOSED_CALLS = [
    HINT,
    PYTHON,
    HINT + "}",
    f"[{HINT}]",
    f"`{HINT}`",
    f"<tool_call>\n{HINT}\n</tool_call>",
    f"<tools>\n{PYTHON}\n</tools>",
    f"<tool_response>{PYTHON}</tool_response>",
    f"<TOOLCALL>[{HINT}]</TOOLCALL>",
    f"<action>{PYTHON}</action>",
    f"{HINT}\n</tool_call>",
    f"```json\n{HINT}\n```",
    f"```python\n{PYTHON}\n```",
    f"```xml\n<tool_call>{HINT}</tool_call>\n```",
    json.dumps({"arguments": {"note": "кот"}, "name": "memory_hint"}, indent=2),
    json.dumps({"type": "function", "function": {"name": "memory_hint", "arguments": '{"note": "кот"}'}}),
    '{"memory_hint": {"note": "кот"}}',
    '<function=memory_hint>{"note": "кот"}</function>',
    "<tool_call><function=memory_hint><parameter=note>\nкот\n</parameter></function></tool_call>",
    '<function_calls><invoke name="memory_hint"><parameter name="note">кот</parameter></invoke></function_calls>',
    'memory_hint(note="кот")',
    '[memory_hint(note="кот")]',
    'memory_hint {"note": "кот"}',
    '```tool_code\nprint(default_api.memory_hint(note="кот"))\n```',
]
FINAL_CALLS = [
    f"<tool_call>{HINT}",
    f"[TOOL_CALLS][{HINT}]",
    '[TOOL_CALLS]memory_hint[ARGS]{"note": "кот"}',
    '<|python_tag|>{"name": "memory_hint", "parameters": {"note": "кот"}}',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>memory_hint<｜tool▁sep｜>{"note": "кот"}<｜tool▁call▁end｜>',
]
NOT_CALLS = [
    "{'name': 'memory_hint', 'arguments': {'note': 'Anna's cat'}}",
    '{"name": "memory_hint", "arguments": {"note": "кот"}',
    '{"name": "memory_hint" "arguments": {"note": кот}}',
    '{name: "memory_hint", arguments: {note: "кот"}}',
    "{'name': 'memory_hint', 'arguments': {...}}",
    '{"name": "search", "arguments": {"query": "насос"}}',
    "```\n{'name': 'get_price', 'parameters': {'item': 7}}\n```",
    "<tools>{'name': 'memory_hint', 'description': 'Saves', 'parameters': {'type': 'object'}}</tools>",
    '<tool_response>{"name": "memory_hint", "content": "Saved"}</tool_response>',
    "<tool_response>\nSaved.\n</tool_response>",
    "<tool_call>oops</tool_call>",
    'memory_hint("кот")',
]
ORDINARY = [
    '{"name": "Anna", "age": 3}',
    "{'name': 'Anna', 'pets': [{'name': 'rex_2'}]}",
    '```json\n[{"name": "pump", "parameters": {"power": 750}}]\n```',
    '{"name": "debate", "arguments": ["for", "against"]}',
    '{"about": "<tool_call> is a tag"}',
    '```python\ndef area(r):\n    return {"r": r}\n```',
    'print("memory_hint")',
    "<tools><tool>Hammer</tool></tools>",
    "<toolbar>{title}</toolbar>",
    "Models write `<tool_call>` first.",
    "a { color: red }",
    "Давление <5 бар, [см. 2] {x} 😀",
    "memory is short",
    '[tools]\nnode = "22"',
]


def read(content, offered=("memory_hint",), known=(), size=1):
    """The completion of a stream, whose pieces must add up to its text."""
    pieces = []
    request = {"messages": [], "max_tokens": 800, "tools": [{"function": {"name": name}} for name in offered]}
    reply = Reply(request, Dialect(), pieces.append, known)
    for start in range(0, len(content), size):
        reply.add({"choices": [{"delta": {"content": content[start : start + size]}}]})
        reply.show_settled_text()
    completion = reply.completion()
    reply.show(completion.text)
    assert "".join(pieces) == completion.text, content
    return completion.text, [(call.name, call.arguments) for call in completion.tool_calls]


@pytest.mark.parametrize("written", CLOSED_CALLS + FINAL_CALLS)
def test_a_written_call_is_made_only_if_offered_and_is_never_shown(written):
    assert read(f"Запомню.\n{written}") == ("Запомню.", [("memory_hint", {"note": "кот"})])
    assert read(f"Запомню.\n{written}", offered=[], known=["memory_hint"]) == ("Запомню.", [])


@pytest.mark.parametrize("written", NOT_CALLS)
def test_malformed_calls_and_unknown_tools_are_removed_and_not_made(written):
    assert read(f"До.\n\n{written}\n\nПосле.") == ("До.\n\nПосле.", [])


@pytest.mark.parametrize("written", [HINT, PYTHON, f"<tools>{PYTHON}</tools>", f"<tool_call>\n{HINT}\n</tool_call>"])
def test_a_call_cut_off_anywhere_is_removed(written):
    for length in range(3, len(written)):
        text, calls = read(f"Да.\n{written[:length]}")
        assert text == "Да.", written[:length]
        assert bool(calls) == ("}}" in written[:length])


@pytest.mark.parametrize("written", ["[tools]", "[tool_call]\n"])
def test_a_bare_marker_at_the_end_is_removed(written):
    assert read(f"Да.\n{written}") == ("Да.", [])


def test_a_call_is_known_by_its_shape_when_no_tool_is_named():
    assert read(f"Да. {PYTHON} Что ещё?", offered=[]) == ("Да. Что ещё?", [])


def test_python_quotes_may_come_with_json_constants():
    written = "{'name': 'memory_hint', 'arguments': {'a': true, 'b': None, 'c': \"it's }\"}}"
    assert read(written) == ("", [("memory_hint", {"a": True, "b": None, "c": "it's }"})])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_json_and_code_stay(text):
    assert read(text) == (text, [])


def test_known_tools_reach_the_reply_through_the_client(chat, fake_llm, hello):
    fake_llm.default = 'Done.\nsave_lead(phone="123")'
    pieces = []
    completion = chat.complete(hello, known_tools=["save_lead"], on_text=pieces.append)
    assert ("".join(pieces), completion.text, completion.tool_calls) == ("Done.", "Done.", [])


def test_a_json_answer_shaped_as_a_call_is_data(chat, fake_llm, hello):
    fake_llm.default = HINT
    assert chat.complete_json(hello, {})[0] == json.loads(HINT)


@pytest.mark.parametrize("seed", range(10))
def test_a_stream_adds_up_to_exactly_its_ordinary_parts(seed):
    rng = random.Random(seed)
    syntax = [*CLOSED_CALLS, "<think>SECRET</think>", *NOT_CALLS[2:]]
    for _ in range(40):
        parts = [rng.choice(rng.choice([ORDINARY, syntax])) for _ in range(rng.randint(1, 6))]
        text, calls = read("\n".join([*parts, rng.choice(FINAL_CALLS)]), size=rng.randint(1, 9))
        assert text.split() == " ".join(part for part in parts if part in ORDINARY).split(), parts
        assert len(calls) == sum(part in CLOSED_CALLS for part in parts) + 1, parts


@pytest.mark.parametrize("seed", range(10))
def test_a_stream_of_any_fragments_adds_up_and_shows_no_call(seed):
    rng = random.Random(seed)
    fragments = [*"<>{}[]()`'\",: \n", "```", "да", "me", "memory_hint", "<tools>", "</tools>", "<b>", "\ud83d\ude00"]
    fragments += [HINT, PYTHON, f"<tool_call>{HINT}</tool_call>", '{"a": ', "<think>SECRET</think>", "\n\n"]
    for _ in range(150):
        content = "".join(rng.choices(fragments, k=rng.randint(1, 10)))
        text, _ = read(content, size=rng.randint(1, 4))
        assert "кот" not in text and "SECRET" not in text, content
