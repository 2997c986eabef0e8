"""`knowledge-mcp` as a process of its own."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from benchmarks.installation import Installation, is_running
from tests.knowledge.support import SERVER, environment, eventually, put, put_bytes, record_files, stdio

RECORD = {"type": "decision", "title": "Выбор базы", "body": "Берём PostgreSQL."}
NOISY_SERVER = f"""
import os
from knowledge.index.memory import MemoryIndex
rank = MemoryIndex.rank
def noisy(*arguments):
    print("noise from Python 🙂")
    os.write(1, b"noise from a C library \\xff\\n")
    return rank(*arguments)
MemoryIndex.rank = noisy
{SERVER[2]}
"""


@pytest.fixture(scope="module")
def home():
    folder = Path(tempfile.mkdtemp(prefix="forjbot-mcp-"))
    folder.chmod(0o711)
    yield folder / "home"
    shutil.rmtree(folder)


class Wire:
    """JSON-RPC by hand, to see the bytes and to kill the server."""

    def __init__(self, command, cwd, **variables):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=cwd, env=environment(**variables), **pipes)
        client = {"name": "test", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline().decode())["result"]

    def search(self, query):
        return self.ask("tools/call", {"name": "search", "arguments": {"query": query}})["structuredContent"]


def test_stdout_holds_only_utf8_json_rpc_and_the_memory_index_starts_no_service(root, tmp_path):
    put(root, "Выбор базы")
    (root / "src").mkdir()
    variables = {"PYTHONIOENCODING": "cp1251", "FORJBOT_LOG_LEVEL": "DEBUG", "KNOWLEDGE_MCP_INDEX": "memory"}
    wire = Wire([sys.executable, "-c", NOISY_SERVER], root / "src", FORJBOT_HOME=tmp_path / "home", **variables)

    found = wire.search("база")

    assert (found["records"][0]["title"], found["project"], found["warnings"]) == ("Выбор базы", str(root), [])
    assert (wire.process.communicate()[0], wire.process.returncode) == (b"", 0)
    assert not (tmp_path / "home").exists()


def test_in_the_home_folder_tools_are_listed_and_calls_refused(tmp_path):
    with stdio(tmp_path, HOME=tmp_path) as session:
        assert len(session.tools()) == 5
        assert "KNOWLEDGE_MCP_PROJECT" in session.error("remember", **RECORD)
    assert not list(tmp_path.iterdir())


def test_with_the_database_down_words_serve_and_an_operators_project_takes_nothing(root):
    wanted = put(root, "Authentication by cookie")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with stdio(root, DATABASE_URL=f"postgresql://app:sesame@127.0.0.1:{closed.getsockname()[1]}/app") as session:
            found = session.call("search", query="auth")
            assert (found["records"][0]["id"], found["matched_by"]) == (wanted, "words")
            assert "PostgreSQL" in found["warnings"][0]
            assert session.call("remember", **RECORD)["status"] == "written"

            put_bytes(root, "manifest.yaml", b"approval: operator\n")
            refusals = [
                session.error("remember", **RECORD | {"body": "Берём MySQL."}),
                session.error("finish_task", summary="Never log request bodies."),
            ]
    assert all(
        "Not saved" in text and "PostgreSQL is unavailable" in text and "sesame" not in text for text in refusals
    )
    assert len(record_files(root)) == 2


def test_it_brings_up_the_database_by_itself_survives_its_death_and_leaves_nothing(root, home, fake_embedder):
    installation = Installation(home)
    with stdio(root, FORJBOT_HOME=home, KNOWLEDGE_MCP_INDEX="graphiti") as session:

        def settled():
            found = session.call("search", query="базы")
            # The vector may arrive between a search's ranking and its warnings.
            return not found["warnings"] and found["matched_by"] == "meaning and words" and found

        saved = session.call("remember", **RECORD)
        assert eventually(settled)["records"][0]["id"] == saved["id"]

        first = installation.postgres()
        first.send_signal(3)  # PostgreSQL's immediate shutdown
        eventually(lambda: not is_running(first))
        assert "PostgreSQL is unavailable" in session.call("search", query="базы")["warnings"][0]
        eventually(settled)

        put_bytes(root, "manifest.yaml", b"approval: operator\n")
        assert session.call("remember", **RECORD | {"title": "Выбор кеша"})["status"] == "awaiting_approval"
        postgres = installation.postgres()
    eventually(lambda: not is_running(postgres))


def test_a_killed_server_leaves_no_database_running(root, home):
    put(root, "Use REST")
    wire = Wire(SERVER, root, FORJBOT_HOME=home)
    eventually(lambda: not wire.search("rest")["warnings"])
    started = psutil.Process(wire.process.pid).children(recursive=True)
    assert Installation(home).postgres() in started

    wire.process.kill()
    wire.process.communicate()

    eventually(lambda: not any(map(is_running, started)))
