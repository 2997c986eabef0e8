"""Finds an embedding model's files, downloading them only if they are not here yet, and names the model."""

import fnmatch
import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from forjbot_core.errors import for_people
from forjbot_core.inference.embedder_types import EmbedderUnavailable

_OTHER_FORMATS = ["onnx/*", "openvino/*", "*.onnx", "*.h5", "*.msgpack", "*.ot", "*.gguf", "*.tflite", "coreml/*"]
_MODEL_SUFFIXES = {".json", ".safetensors", ".bin", ".txt", ".model"}
_SAMPLES, _SAMPLE_BYTES = 256, 16 * 1024


@dataclass(frozen=True)
class ModelFiles:
    model_id: str
    folder: Path


def canonical_setting(setting: str) -> str:
    """An absolute path for a folder, `owner/name` for a model on the hub."""
    path = Path(setting).expanduser()
    if path.is_absolute() or setting.startswith(".") or path.is_dir():
        return str(path.resolve())
    return setting if "/" in setting else f"sentence-transformers/{setting}"


def locate_model(setting: str, report: Callable[[str], None] = lambda _: None) -> ModelFiles:
    name = canonical_setting(setting)
    folder = Path(name)
    if not folder.is_absolute():
        return ModelFiles(name, _from_hub(name, report))
    if not any((folder / file).is_file() for file in ("config.json", "modules.json")):
        problem = "holds no config.json" if folder.is_dir() else "is not a folder"
        raise EmbedderUnavailable(f"FORJBOT_EMBEDDER names {folder}, which {problem}")
    # By content: moving the folder keeps the vectors, and replacing what is in it does not.
    return ModelFiles(f"folder:{fingerprint(folder)}", folder)


def fingerprint(folder: Path) -> str:
    """A hash of the model's files. Large ones are sampled throughout, as training changes all of a weights file."""
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*"), *folder.glob("[0-9]*/*")]):
        if path.suffix not in _MODEL_SUFFIXES or not path.is_file():
            continue
        size = path.stat().st_size
        digest.update(f"{path.relative_to(folder).as_posix()}:{size}".encode())
        with path.open("rb") as file:
            for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                file.seek(offset)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def _from_hub(name: str, report: Callable[[str], None]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    try:
        cached = hub.try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and _is_complete(Path(cached).parent):
            return Path(cached).parent
        sizes = {entry.path: getattr(entry, "size", 0) for entry in hub.list_repo_tree(name)}
        unwanted = _OTHER_FORMATS + (["pytorch_model*.bin"] if fnmatch.filter(sizes, "model*.safetensors") else [])
        total = sum(size for path, size in sizes.items() if not any(fnmatch.fnmatch(path, x) for x in unwanted))
        folder = Path(hub.constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
        with _progress(name, folder, total, report):
            # The weights come last, so that their presence tells a finished download from an interrupted one.
            hub.snapshot_download(name, ignore_patterns=[*unwanted, "model*.safetensors", "pytorch_model*.bin"])
            return Path(hub.snapshot_download(name, ignore_patterns=unwanted))
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise EmbedderUnavailable(f"The embedding model {name} could not be downloaded: {cause}") from error


@contextmanager
def _progress(name: str, folder: Path, total: int, report: Callable[[str], None]) -> Iterator[None]:
    """Reports in whole lines: the hub's own bars count bytes only on a terminal."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.is_set():
            with suppress(OSError):  # files are renamed as they complete
                done = min(total, sum(path.lstat().st_size for path in folder.rglob("*")))
                megabytes, of = done // 10**6, total // 10**6
                report(for_people(f"The embedding model {name} is still downloading: {megabytes} of {of} MB"))
            finished.wait(3)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _is_complete(folder: Path) -> bool:
    if not any(folder.glob("tokenizer*")):
        return False
    for index in folder.glob("*.index.json"):
        if all((folder / shard).exists() for shard in json.loads(index.read_text())["weight_map"].values()):
            return True
    return (folder / "model.safetensors").exists() or (folder / "pytorch_model.bin").exists()
