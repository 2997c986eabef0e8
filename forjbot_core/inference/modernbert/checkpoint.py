"""Reads a sentence-transformers folder, if it holds exactly the architecture that graph.py builds."""

import json
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forjbot_core.inference.embedder_types import MAX_TOKENS, Vectors

_STORAGE = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_TOKEN_TABLE = "embeddings.tok_embeddings.weight"


class UnsupportedModel(Exception):
    pass


@dataclass(frozen=True)
class Layer:
    local: bool  # attends only to nearby tokens
    rope_theta: float


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._read_settings()
            self._open_weights()
        except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
            raise UnsupportedModel(f"its files are laid out differently ({error!r})") from error

    def weight(self, name: str) -> Vectors:
        entry = self._tensors[f"{name}.weight"]
        start, end = entry["data_offsets"]
        return _as_float32(self._read(start, end - start), entry["dtype"]).reshape(entry["shape"])

    def token_vectors(self, ids: NDArray[np.int64]) -> Vectors:
        # Two thirds of the model is this table. Read by the row, it never counts toward the process's memory.
        entry = self._tensors[_TOKEN_TABLE]
        start, end = entry["data_offsets"]
        size = (end - start) // entry["shape"][0]
        rows = b"".join(self._read(start + token * size, size) for token in ids.tolist())
        return _as_float32(rows, entry["dtype"]).reshape(len(ids), self.width)

    def _read(self, offset: int, size: int) -> bytes:
        with self._reading:
            self._file.seek(self._data_start + offset)
            return self._file.read(size)

    def _json(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def _read_settings(self) -> None:
        config = self._json("config.json")
        _require(config["model_type"] == "modernbert", "it is not a ModernBERT")
        modules = self._json("modules.json")
        kinds = [module["type"].rpartition(".")[2] for module in modules]
        _require(kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]), "it has extra modules")
        pooling = self._json(f"{modules[1]['path']}/config.json")
        modes = [name for name, used in pooling.items() if name.startswith("pooling_mode_") and used]
        _require(modes == ["pooling_mode_cls_token"] or pooling.get("pooling_mode") == "cls", "its pooling is not CLS")
        wrapper = self._json("config_sentence_transformers.json")
        _require(not any((wrapper.get("prompts") or {}).values()), "it uses prompts")
        _require(not wrapper.get("truncate_dim"), "it truncates its vectors")
        transformer = self._json("sentence_bert_config.json")
        _require(not transformer.get("do_lower_case"), "it lower-cases its input")
        _require((self.folder / "tokenizer.json").is_file(), "it has no tokenizer.json")
        self.activation = config["hidden_activation"]
        _require(self.activation in {"gelu", "silu"}, "its activation is neither GELU nor SiLU")
        self.max_tokens = min(transformer.get("max_seq_length") or config["max_position_embeddings"], MAX_TOKENS)
        self.width = int(config["hidden_size"])
        self.heads = int(config["num_attention_heads"])
        self.norm_epsilon = float(config["norm_eps"])
        self.window = int(config["local_attention"]) // 2
        self.layers = [_layer(config, index) for index in range(config["num_hidden_layers"])]

    def _open_weights(self) -> None:
        # safetensors' own reader maps the whole file, and needs torch for bfloat16.
        self._file = (self.folder / "model.safetensors").open("rb", buffering=0)
        weakref.finalize(self, self._file.close)
        self._reading = threading.Lock()
        header_size = int.from_bytes(self._file.read(8), "little")
        _require(header_size < 10**8, "its weights are not in safetensors' format")
        self._tensors = json.loads(self._file.read(header_size))
        self._data_start = 8 + header_size
        _require(_TOKEN_TABLE in self._tensors, "its weights are named differently")
        _require(not any(name.endswith(".bias") for name in self._tensors), "it has biases")


def _layer(config: dict[str, Any], index: int) -> Layer:
    if kinds := config.get("layer_types"):
        local = kinds[index] == "sliding_attention"
    else:
        local = index % config["global_attn_every_n_layers"] != 0
    _require(not config.get("rope_scaling"), "it scales its positions")
    if ropes := config.get("rope_parameters"):
        rope = ropes["sliding_attention" if local else "full_attention"]
        _require(rope.get("rope_type", "default") == "default", "it scales its positions")
        return Layer(local, float(rope["rope_theta"]))
    return Layer(local, float(config["local_rope_theta" if local else "global_rope_theta"]))


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise UnsupportedModel(otherwise)


def _as_float32(data: bytes, storage: str) -> Vectors:
    stored = np.frombuffer(data, _STORAGE[storage])
    if storage == "BF16":  # the upper half of a float32
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)
