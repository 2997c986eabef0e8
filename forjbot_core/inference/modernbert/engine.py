"""Builds the int8 graph once per model, keeps it in the user's cache, and checks it at every start."""

import contextlib
import functools
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock

from forjbot_core.home import private_folder
from forjbot_core.inference.embedder_types import Vectors, unit_rows
from forjbot_core.inference.model_files import fingerprint
from forjbot_core.inference.modernbert import samples
from forjbot_core.inference.modernbert.checkpoint import Checkpoint, UnsupportedModel
from forjbot_core.inference.modernbert.graph import Graph, float_linear, write_model
from forjbot_core.inference.modernbert.int8 import channel_energy, int8_linear
from forjbot_core.inference.modernbert.session import BackgroundSession, Session, load_tokenizer

log = logging.getLogger(__name__)

GRAPH_VERSION = 1  # raise it with any change to the graph or the samples
MIN_COSINE = 0.999
_SLICE_CHARACTERS_A_THREAD = 8000  # enough rows that few threads idle at the end of a slice


class Int8Engine:
    name = "ONNX Runtime int8 on cpu"

    def __init__(self, folder: Path, threads: int) -> None:
        self._checkpoint = Checkpoint(folder)
        self._tokenizer = load_tokenizer(self._checkpoint)
        self._threads = threads
        built = _cache_folder() / f"{fingerprint(folder)}-{GRAPH_VERSION}"
        try:
            self._session = self._open(built)
        except Exception:  # not built yet, or damaged; ONNX Runtime's errors share no narrower base
            with FileLock(built.with_suffix(".lock")):
                self._session = self._open_or_build(built)
        self._background = BackgroundSession(self._checkpoint, self._tokenizer, built / "int8.onnx", threads)
        self.slice_characters = _SLICE_CHARACTERS_A_THREAD * threads

    def encode(self, texts: Sequence[str], query: bool) -> Vectors:
        return (self._session if query else self._background).encode(texts)

    def _open_or_build(self, built: Path) -> Session:
        with contextlib.suppress(Exception):  # another process may have built it while we waited
            return self._open(built)
        log.info("Preparing the embedding model for this machine; this is done once")
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir()
        try:
            energies, expected = self._measure_float32(built / "float32.onnx")
            write_model(self._checkpoint, built / "int8.onnx", functools.partial(int8_linear, energies))
            np.save(built / "expected.npy", expected)  # last: without it the folder counts as unfinished
        finally:
            for scratch in built.glob("float32.*"):
                scratch.unlink()
        return self._open(built)

    def _measure_float32(self, path: Path) -> tuple[dict[str, Vectors], Vectors]:
        inputs: dict[str, str] = {}

        def observed_linear(graph: Graph, name: str, x: str, weight: Vectors) -> str:
            inputs[name] = x
            return float_linear(graph, name, x, weight)

        write_model(self._checkpoint, path, observed_linear, inputs)
        session = Session(self._checkpoint, self._tokenizer, path, self._threads)
        energies: dict[str, Vectors] = {}
        for row in session.observe(samples.CALIBRATION, list(inputs)):
            for name, activations in zip(inputs, row, strict=True):
                energies[name] = channel_energy(activations) + energies.get(name, 0)
        return energies, unit_rows(session.encode(samples.CHECK))

    def _open(self, built: Path) -> Session:
        expected = np.load(built / "expected.npy")
        session = Session(self._checkpoint, self._tokenizer, built / "int8.onnx", self._threads)
        cosine = float((unit_rows(session.encode(samples.CHECK)) * expected).sum(axis=1).min())
        if cosine < MIN_COSINE:
            raise UnsupportedModel(f"in int8 its vectors have a cosine of only {cosine:.4f} with the exact ones")
        return session


def _cache_folder() -> Path:
    folder = platformdirs.user_cache_path("forjbot", appauthor=False) / "embedders"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".writable").touch()
    except OSError:  # a service account often has no folder of its own
        return private_folder("embedders")
    return folder
