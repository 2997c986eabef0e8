"""Matrix products in 8-bit integers that keep the vectors as they were.

Plain dynamic quantisation has one scale for a whole batch, and a few huge channels leave the others a handful of
levels. Here each channel is first rescaled by its usual size (as in SmoothQuant), blocks of channels are mixed by a
Hadamard matrix so that what outliers remain spread out (as in QuaRot), and each token gets its own scale. The
weights take the inverse of the first two steps.
"""

import functools
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from forjbot_core.inference.embedder_types import Vectors
from forjbot_core.inference.modernbert.graph import CONTRIB, Graph

BLOCK = 32
_HADAMARD = (functools.reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / np.sqrt(BLOCK)).astype(np.float32)
_STEP = np.array(1 / 127, np.float32)
_ZERO = np.array(128, np.uint8)
_TINY = np.array(1e-12, np.float32)


def channel_energy(activations: Vectors) -> Vectors:
    """Each channel's share of a token's squared length, summed over the tokens."""
    squares = np.square(activations)
    return (squares / np.maximum(squares.sum(axis=1, keepdims=True), _TINY)).sum(axis=0)


def int8_linear(energies: Mapping[str, Vectors], graph: Graph, name: str, x: str, weight: Vectors) -> str:
    channels = len(weight)
    balance = np.sqrt(_floored(np.linalg.norm(weight, axis=1), 0.01) / _floored(np.sqrt(energies[name]), 0.3))
    blocks = (weight / balance[:, None]).reshape(channels // BLOCK, BLOCK, -1)
    levels, scales = quantise_weight((_HADAMARD.T @ blocks).reshape(weight.shape))

    op = graph.op
    x = op("Reshape", op("Mul", x, balance.astype(np.float32)), np.array([-1, BLOCK], np.int64))
    x = op("Reshape", op("MatMul", x, _HADAMARD), np.array([1, -1, channels], np.int64))
    peak = op("Max", op("ReduceMax", op("Abs", x), np.array([-1], np.int64)), _TINY)
    x = op("QuantizeLinear", op("Div", x, peak), _STEP, _ZERO)
    return op("Mul", op("MatMulIntegerToFloat", x, levels, _STEP, scales, _ZERO, domain=CONTRIB), peak)


def quantise_weight(weight: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    # AVX2 adds the products of two neighbouring rows in 16 bits, so each such pair has to fit in a byte too.
    peaks = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[::2] + weight[1::2]).max(axis=0))
    scales = (np.maximum(peaks, _TINY) / 127).astype(np.float32)
    return np.rint(weight / scales).astype(np.int8), scales


def _floored(sizes: Vectors, share_of_median: float) -> Vectors:
    """A channel that was quiet in the samples may not be in other texts."""
    return np.maximum(sizes, max(float(np.median(sizes)) * share_of_median, float(_TINY)))
