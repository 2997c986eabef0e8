import sys

import pytest

from forjbot_core.inference import local_llm
from forjbot_core.inference.announce import Announcement, announced
from forjbot_core.inference.chat import LOCAL_MODEL, endpoint_from_env


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read: No such file"), (b"<html>", "not a GGUF file"), (b"GGUF", "needs the extra `local-llm`")],
)
def test_a_start_that_cannot_work_names_its_cause(tmp_path, monkeypatch, capsys, content, cause):
    path = tmp_path / "model.gguf"
    if content:
        path.write_bytes(content)
    monkeypatch.setenv("FORJBOT_LLM_GGUF", str(path))
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert local_llm.main([]) == 2
    assert cause in capsys.readouterr().err


def test_the_running_model_is_the_default_unless_a_url_is_set(own_home, monkeypatch, fake_llm):
    with announced(LOCAL_MODEL, Announcement(f"{fake_llm.address}/local/v1", "tiny", "key")):
        assert endpoint_from_env().model == "scripted"
        monkeypatch.delenv("FORJBOT_LLM_URL")
        endpoint = endpoint_from_env()
        assert (endpoint.model, endpoint.api_key, endpoint.timeout) == ("tiny", "key", 600)
    assert endpoint_from_env() is None
