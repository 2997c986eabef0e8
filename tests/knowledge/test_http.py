"""The JSON API and MCP over HTTP, each behind a project's key."""

import threading

import httpx
import httpx2
import pytest
import uvicorn
from mcp.client.streamable_http import streamable_http_client

from benchmarks.installation import free_port
from knowledge.mcp_http import build_app
from knowledge.models import ProjectKey, Suggestion
from knowledge.projects import register
from tests.knowledge.support import connect, eventually, put, record_files
from tests.support.api_client import BotApi

BASE = "/api/v1/projects/shop-api"
RECORD = {"type": "decision", "title": "Carts", "body": "Kept in Redis."}


@pytest.fixture
def key(project):
    return ProjectKey(project=project).issue()


@pytest.fixture
def mcp_url(transactional_db):
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(build_app(), port=port, log_config=None, interface="asgi3", lifespan="on"))
    thread = threading.Thread(target=server.run)
    thread.start()
    eventually(lambda: server.started)
    yield f"http://127.0.0.1:{port}/mcp"
    server.should_exit = True
    thread.join()


def over_http(url, key, **options):
    client = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60)
    return connect(streamable_http_client(url, http_client=client), **options)


def test_the_json_api_offers_the_five_operations(key):
    api = BotApi("", key)

    saved = api.post(f"{BASE}/remember", RECORD).json()

    assert saved["status"] == "written"
    for route, field in (("search", "query"), ("context", "query"), ("start_task", "task")):
        assert api.post(f"{BASE}/{route}", {field: "carts"}).json()["records"][0]["id"] == saved["id"]
    proposal = api.post(f"{BASE}/finish_task", {"summary": "Done.", "candidates": [RECORD]}).json()
    assert proposal["suggestions"][0]["duplicate_of"] == saved["id"]
    refusal = api.post(f"{BASE}/remember", RECORD | {"type": "idea"})
    assert (refusal.status_code, "unknown type" in refusal.json()["detail"]) == (422, True)


def test_a_key_opens_one_project_and_no_bot(key, api, tmp_path):
    other = register(tmp_path, "Other")
    query = {"query": "carts"}

    assert BotApi("", key).post(f"/api/v1/projects/{other.slug}/search", query).status_code == 404
    assert BotApi("", key).post("/api/v1/bots/shop/search", query).status_code == 401
    assert api.post(f"{BASE}/search", query).status_code == 401


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_over_http_serves_the_keys_project(mcp_url, root, reviewed, key, tmp_path, mode):
    mine = put(root, "Locks")
    put(tmp_path, "Locks elsewhere")
    other_key = ProjectKey(project=register(tmp_path, "Other")).issue()

    with over_http(mcp_url, key, mode=mode) as session, over_http(mcp_url, other_key, mode=mode) as other:
        assert [record["id"] for record in session.call("search", query="locks")["records"]] == [mine]
        assert [record["title"] for record in other.call("search", query="locks")["records"]] == ["Locks elsewhere"]
        filed = session.call("remember", **RECORD)

    assert (filed["status"], filed["id"]) == ("awaiting_approval", str(Suggestion.objects.get(project=reviewed).pk))
    assert len(record_files(root)) == 1
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert httpx.post(mcp_url, json={}, headers=headers, trust_env=False).status_code == 401
