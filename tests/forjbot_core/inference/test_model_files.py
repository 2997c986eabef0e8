import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

from forjbot_core.inference.embedding import EmbedderUnavailable
from forjbot_core.inference.model_files import locate_model


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the hub, whose download of the weights fails while `broken` is set."""
    state = SimpleNamespace(broken=False, downloads=0, folder=tmp_path / "snapshot")
    state.folder.mkdir()

    def download(name, ignore_patterns):
        state.downloads += 1
        for file in ("config.json", "tokenizer.json"):
            (state.folder / file).write_text("{}")
        if "model*.safetensors" not in ignore_patterns:
            if state.broken:
                raise OSError("connection lost")
            (state.folder / "model.safetensors").touch()
        return state.folder

    listing = [SimpleNamespace(path=path, size=600_000_000) for path in ("model.safetensors", "pytorch_model.bin")]
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_tree", lambda name: listing)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda name, file: str(state.folder / file))
    return state


def test_an_interrupted_download_is_resumed_and_a_finished_one_needs_no_network(hub):
    hub.broken = True
    with pytest.raises(EmbedderUnavailable, match="owner/model could not be downloaded: connection lost"):
        locate_model("owner/model")
    hub.broken, lines = False, []
    assert locate_model("owner/model", lines.append).model_id == "owner/model"
    assert "0 of 600 MB" in lines[0]
    hub.downloads = 0
    assert locate_model("owner/model").folder == hub.folder
    assert hub.downloads == 0


def test_a_folder_is_identified_by_its_contents(tmp_path):
    first = tmp_path / "first"
    first.mkdir()
    (first / "config.json").write_text("{}")
    (first / "model.safetensors").write_bytes(bytes(100_000))
    copy = shutil.copytree(first, tmp_path / "copy")
    (copy / "README.md").write_text("notes")
    assert locate_model(str(first)).model_id == locate_model(str(copy)).model_id
    (copy / "model.safetensors").write_bytes(bytes(99_999) + b"\x01")
    assert locate_model(str(first)).model_id != locate_model(str(copy)).model_id


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(EmbedderUnavailable, match="missing, which is not a folder"):
        locate_model(str(tmp_path / "missing"))
    with pytest.raises(EmbedderUnavailable, match=r"holds no config\.json"):
        locate_model(str(tmp_path))
