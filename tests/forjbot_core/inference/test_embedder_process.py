import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

from forjbot_core.inference import embedder_server
from forjbot_core.inference.announce import Announcement, announced, find_announcement, note_loading
from forjbot_core.inference.embedding import EmbedderLoading, EmbedderUnavailable, get_embedder, wait_for_embedder
from forjbot_core.inference.tei import TeiEmbedder
from forjbot_core.inference.tei_server import TeiServer

MODEL = SimpleNamespace(model_id="stub", embed=lambda texts, query: np.array([[query, not query]] * len(texts), "f"))


@pytest.fixture
def server():
    with TeiServer("127.0.0.1", 0, "key") as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_it_says_that_it_is_loading_then_serves_queries_and_documents(server):
    client = TeiEmbedder(server.url, "key")
    with pytest.raises(EmbedderLoading, match="still loading"):
        client.embed(["a"], query=True)
    assert httpx.get(f"{server.url}/health").status_code == 503
    server.state = MODEL
    assert httpx.get(f"{server.url}/health").status_code == 200
    assert client.embed(["a"], query=True).tolist() == [[1, 0]]
    assert client.embed(["a"] * 70).tolist() == [[0, 1]] * 70


def test_a_wrong_key_is_refused(server):
    server.state = MODEL
    with pytest.raises(EmbedderUnavailable, match="FORJBOT_EMBEDDER_KEY"):
        TeiEmbedder(server.url, "wrong").embed(["a"])


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"inputs": []}', b'{"inputs": [1]}', b'{"inputs": {"a": 1}}'])
def test_a_bad_request_names_its_fault(server, body):
    server.state = MODEL
    response = httpx.post(f"{server.url}/embed", content=body, headers={"Authorization": "Bearer key"})
    assert response.status_code in {400, 422}
    assert "`inputs`" in response.json()["error"]


def test_a_failed_download_is_reported_and_retried(server, monkeypatch):
    seen, notes = [], []

    def load(setting, report):
        seen.append(server.state)
        report("downloading")
        if len(seen) < 3:
            raise EmbedderUnavailable("no network")
        return SimpleNamespace(model_id=setting, engine_name="stub")

    monkeypatch.setattr(embedder_server, "LocalEmbedder", load)
    monkeypatch.setattr(embedder_server, "RETRY_SECONDS", (0,))
    embedder_server.load_until_ready(server, "owner/model", notes.append)
    assert notes == ["downloading", None] * 3
    assert (type(seen[1]), str(seen[1])) == (EmbedderUnavailable, "no network")
    assert TeiEmbedder(server.url, "key").model_id == "owner/model"


def test_the_running_process_is_used_unless_another_model_is_named(server, own_home, monkeypatch):
    server.state = MODEL
    monkeypatch.setenv("FORJBOT_EMBEDDER_SHARED", "1")
    monkeypatch.delenv("FORJBOT_EMBEDDER")
    with announced("embedder", Announcement(server.url, "owner/model", "key")):
        note_loading("embedder", "downloading: 5 of 600 MB")
        with pytest.raises(EmbedderLoading, match="5 of 600 MB"):
            get_embedder()
        note_loading("embedder", None)
        assert get_embedder().model_id == "stub"
        monkeypatch.setenv("FORJBOT_EMBEDDER", "owner/other")
        with pytest.raises(EmbedderUnavailable, match="not running"):
            get_embedder()


def test_the_process_serves_its_home_offline_and_is_not_believed_once_killed(real_embedder, own_home, monkeypatch):
    in_process = get_embedder()
    model_id, expected = in_process.model_id, in_process.embed(["насос"])
    monkeypatch.setenv("FORJBOT_EMBEDDER_SHARED", "1")
    command = [sys.executable, "-m", "forjbot_core.inference.embedder_server"]
    process = subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        while not find_announcement("embedder") and process.poll() is None:
            time.sleep(0.05)
        embedder = wait_for_embedder(120)
        assert embedder.model_id == model_id
        assert (embedder.embed(["насос"]) @ expected.T).item() > 0.9995
    finally:
        process.kill()
        process.wait()
    with pytest.raises(EmbedderUnavailable, match="not running"):
        embedder.embed(["насос"])
