"""A Bolt server for tests: the Neo4j that FORJBOT_TEST_NEO4J_URI names, else ArcadeDB standing in for one."""

import contextlib
import os
import subprocess
import sys

import pytest

from benchmarks.installation import free_port

PASSWORD = "stand-in-password"
STAND_IN = """
import os, sys
import arcadedb_embedded
folder, password, bolt_port, http_port = sys.argv[1:]
config = {
    "host": "127.0.0.1",
    "http_port": int(http_port),
    "bolt_port": int(bolt_port),
    "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
}
jvm = {"heap_size": "512m", "jvm_args": ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]}
server = arcadedb_embedded.ArcadeDBServer(folder, password, config, jvm)
server.start()
server.create_database("graph")
print("\\nready", flush=True)
sys.stdin.read()
os._exit(0)
"""


@contextlib.contextmanager
def bolt_environment(folder):
    """The variables that point ForjBot at the server."""
    if os.environ.get("FORJBOT_TEST_NEO4J_URI"):
        names = ("URI", "USER", "PASSWORD", "DATABASE")
        yield {f"KNOWLEDGE_MCP_NEO4J_{name}": os.environ.get(f"FORJBOT_TEST_NEO4J_{name}", "") for name in names}
        return
    port = free_port()
    command = [sys.executable, "-c", STAND_IN, str(folder), PASSWORD, str(port), str(free_port())]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as server:
        output = []
        while (line := server.stdout.readline()) != "ready\n":
            output.append(line)
            if not line:
                pytest.fail("The Bolt stand-in did not start:\n" + "".join(output))
        yield {
            "KNOWLEDGE_MCP_NEO4J_URI": f"bolt://127.0.0.1:{port}",
            "KNOWLEDGE_MCP_NEO4J_USER": "root",
            "KNOWLEDGE_MCP_NEO4J_PASSWORD": PASSWORD,
            "KNOWLEDGE_MCP_NEO4J_DATABASE": "graph",
        }
        server.communicate()
