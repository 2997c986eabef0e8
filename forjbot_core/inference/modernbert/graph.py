"""ModernBERT as an ONNX graph over packed texts: several side by side in one row, with no padding."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from forjbot_core.inference.embedder_types import Vectors
from forjbot_core.inference.modernbert.checkpoint import Checkpoint

CONTRIB = "com.microsoft"
_INPUTS = {
    "tokens": (TensorProto.FLOAT, [1, "length", "width"]),
    "positions": (TensorProto.INT64, [1, "length"]),
    "global_mask": (TensorProto.FLOAT, [1, 1, "length", "length"]),
    "local_mask": (TensorProto.FLOAT, [1, 1, "length", "length"]),
    "starts": (TensorProto.INT64, ["texts"]),
}
_PAGE = 4096


class Graph:
    """Nodes in the making. Large constants go straight to a file, so the model is never in memory twice."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.multi_op(kind, 1, *inputs, **attributes)[0]

    def multi_op(self, kind: str, count: int, *inputs: str | NDArray[Any], **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{kind}_{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        if value.nbytes < 16 * _PAGE:
            self.constants.append(numpy_helper.from_array(value, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _PAGE))
        tensor = TensorProto(name=name, dims=value.shape, data_type=helper.np_dtype_to_tensor_dtype(value.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell(), "length": value.nbytes}
        for key, item in place.items():
            tensor.external_data.add(key=key, value=str(item))
        self._weights.write(value.tobytes())
        self.constants.append(tensor)
        return name


# Adds `x @ weight` to the graph. Its arguments: the graph, the weight's name, x, and the weight as (in, out).
Linear = Callable[[Graph, str, str, Vectors], str]


def float_linear(graph: Graph, name: str, x: str, weight: Vectors) -> str:
    return graph.op("MatMul", x, weight)


def write_model(
    checkpoint: Checkpoint, path: Path, linear: Linear, extra_outputs: dict[str, str] | None = None
) -> None:
    """The first output has a vector for each text. `linear` may fill `extra_outputs` (name: node) as it goes."""
    with path.with_suffix(".weights").open("wb") as weights:
        graph = Graph(weights)
        outputs = {"vectors": _Encoder(checkpoint, graph, linear).build(), **(extra_outputs or {})}
    graph.nodes += [helper.make_node("Identity", [node], [name]) for name, node in outputs.items()]
    body = helper.make_graph(
        graph.nodes,
        "modernbert",
        [helper.make_tensor_value_info(name, kind, shape) for name, (kind, shape) in _INPUTS.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
    path.write_bytes(helper.make_model(body, ir_version=10, opset_imports=opsets).SerializeToString())


class _Encoder:
    def __init__(self, checkpoint: Checkpoint, graph: Graph, linear: Linear) -> None:
        self.model = checkpoint
        self.graph = graph
        self.linear = linear
        self.ropes = {theta: self.rope_tables(theta) for theta in sorted({x.rope_theta for x in checkpoint.layers})}

    def build(self) -> str:
        op = self.graph.op
        state = self.norm("tokens", "embeddings.norm")
        for index in range(len(self.model.layers)):
            name = f"layers.{index}"
            attended = self.attention(self.norm(state, f"{name}.attn_norm") if index else state, index)
            if index == len(self.model.layers) - 1:
                # Only each text's first token is read from here on.
                state, attended = (op("Gather", value, "starts", axis=1) for value in (state, attended))
            state = op("Add", state, self.project(attended, f"{name}.attn.Wo"))
            state = op("Add", state, self.feed_forward(self.norm(state, f"{name}.mlp_norm"), name))
        return self.norm(state, "final_norm")

    def norm(self, x: str, name: str) -> str:
        return self.graph.op("LayerNormalization", x, self.model.weight(name), epsilon=self.model.norm_epsilon)

    def project(self, x: str, name: str) -> str:
        return self.linear(self.graph, name, x, self.model.weight(name).T)

    def split(self, x: str, parts: int) -> list[str]:
        return self.graph.multi_op("Split", parts, x, axis=-1, num_outputs=parts)

    def rope_tables(self, theta: float) -> list[str]:
        size = self.model.width // self.model.heads
        angles = np.outer(np.arange(self.model.max_tokens), theta ** (-np.arange(0, size, 2) / size))
        return [self.graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def attention(self, x: str, index: int) -> str:
        op, layer = self.graph.op, self.model.layers[index]
        query, key, value = self.split(self.project(x, f"layers.{index}.attn.Wqkv"), 3)
        query, key = (
            op("RotaryEmbedding", part, "positions", *self.ropes[layer.rope_theta], domain=CONTRIB)
            for part in (query, key)
        )
        mask = "local_mask" if layer.local else "global_mask"
        return op("MultiHeadAttention", query, key, value, "", "", mask, num_heads=self.model.heads, domain=CONTRIB)

    def feed_forward(self, x: str, name: str) -> str:
        op = self.graph.op
        signal, gate = self.split(self.project(x, f"{name}.mlp.Wi"), 2)
        active = op("Gelu", signal) if self.model.activation == "gelu" else op("Mul", signal, op("Sigmoid", signal))
        return self.project(op("Mul", active, gate), f"{name}.mlp.Wo")
