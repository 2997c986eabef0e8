import pytest

from forjbot_core.inference import chat_dialect, chat_transport
from forjbot_core.inference.chat import ChatClient, ChatEndpoint


@pytest.fixture
def chat(fake_llm, monkeypatch):
    monkeypatch.setattr(chat_dialect, "_learnt", {})
    monkeypatch.setattr(chat_transport, "FIRST_PAUSE", 0.001)
    return ChatClient(ChatEndpoint(fake_llm.url, "scripted", api_key="sk-very-secret"))


@pytest.fixture
def hello():
    return [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Привет"}]


@pytest.fixture
def tools():
    return [{"type": "function", "function": {"name": name, "parameters": {}}} for name in ("memory_hint", "save_lead")]


@pytest.fixture
def own_home(monkeypatch, tmp_path):
    home = tmp_path / ("a long home with spaces " * 6).strip()
    monkeypatch.setenv("FORJBOT_HOME", str(home))
    return home
