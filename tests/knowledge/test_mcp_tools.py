"""The tools as a real client sees them, on a server in this process."""

import contextlib
import json

import pytest
from mcp import types

from knowledge.mcp_server import build_server
from tests.knowledge.support import connect, put

SAMPLED = {"suggestions": [{"type": "decision", "title": "Export as Parquet", "body": "The files are huge."}]}


@pytest.fixture
def server(files):
    return build_server(lambda headers: contextlib.nullcontext(files))


def test_five_tools_answer_with_structure_and_readable_text(root, server):
    carts = put(root, "Carts", "Kept in Redis.")
    calls = {
        "start_task": {"task": "carts"},
        "context": {"query": "carts"},
        "search": {"query": "carts", "type": "decision", "limit": 3},
        "finish_task": {
            "summary": "Done.",
            "candidates": [{"type": "decision", "title": "Carts", "body": "In Redis."}],
        },
        "remember": {"type": "decision", "title": "Carts", "body": "Kept in Redis."},
    }
    with connect(server) as session:
        tools = session.tools()
        assert {name: set(tool.input_schema["properties"]) for name, tool in tools.items()} == {
            name: set(arguments) for name, arguments in calls.items()
        }
        for name, arguments in calls.items():
            result = session.raw(name, **arguments)
            assert "warnings" in tools[name].output_schema["properties"]
            assert (result.structured_content["warnings"], result.structured_content["project"]) == ([], str(root))
            assert str(root) in result.content[0].text
            assert carts in result.content[0].text
        assert "use one of: decision" in session.error("search", query="carts", type="idea")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_clients_own_model_judges_where_it_is_offered(server, mode):
    asked = []

    async def sample(context, request):
        asked.append(request.messages[0].content.text)
        answer = types.TextContent(type="text", text=f"```json\n{json.dumps(SAMPLED)}\n```")
        return types.CreateMessageResult(role="assistant", content=answer, model="scripted")

    with connect(server, sampling_callback=sample, mode=mode) as session:
        proposal = session.call("finish_task", summary="Wrote the export; password=hunter2222")

    assert (proposal["judged_by"], proposal["suggestions"][0]["title"]) == ("sampling", "Export as Parquet")
    assert len(asked) == 1
    assert "hunter2222" not in asked[0]


def test_a_declined_sampling_request_leaves_it_to_the_rules(server):
    async def decline(context, request):
        return types.ErrorData(code=-1, message="The user declined")

    with connect(server, sampling_callback=decline, mode="legacy") as session:
        proposal = session.call("finish_task", summary="Never log request bodies.")

    assert (proposal["judged_by"], len(proposal["suggestions"]), len(proposal["warnings"])) == ("rules", 1, 1)


def test_a_configured_model_comes_before_the_clients(server, fake_llm):
    async def sample(context, request):
        raise AssertionError("the client was asked")

    fake_llm.say(SAMPLED)
    with connect(server, sampling_callback=sample) as session:
        assert session.call("finish_task", summary="Wrote the export.")["judged_by"] == "model"
