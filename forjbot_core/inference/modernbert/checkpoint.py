"""Reads a sentence-transformers folder, if it holds exactly the architecture that graph.py builds."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forjbot_core.inference.embedder_types import MAX_TOKENS, Vectors

_STORAGE = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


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
            self._map_weights()
        except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
            raise UnsupportedModel(f"its files are laid out differently ({error!r})") from error

    def weight(self, name: str) -> Vectors:
        return _as_float32(self._tensors[f"{name}.weight"])

    def token_vectors(self, ids: NDArray[np.int64]) -> Vectors:
        # Two thirds of the model is this table. It stays on disk, and only the rows in use are paged in.
        return _as_float32(self._tensors["embeddings.tok_embeddings.weight"][ids])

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

    def _map_weights(self) -> None:
        # safetensors' own reader copies whole tensors, and needs torch for bfloat16.
        data = np.memmap(self.folder / "model.safetensors", np.uint8, "r")
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        header = json.loads(data[8:start].tobytes())
        header.pop("__metadata__", None)
        self._tensors = {
            name: np.asarray(data[start:][slice(*entry["data_offsets"])])
            .view(_STORAGE[entry["dtype"]])
            .reshape(entry["shape"])
            for name, entry in header.items()
        }
        _require("embeddings.tok_embeddings.weight" in header, "its weights are named differently")
        _require(not any(name.endswith(".bias") for name in header), "it has biases")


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


def _as_float32(stored: NDArray[Any]) -> Vectors:
    if stored.dtype == np.uint16:  # bfloat16 is the upper half of a float32
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)
