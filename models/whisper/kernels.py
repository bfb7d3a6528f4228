"""The steps that MLX runs slowly on a CPU, handed to NumPy there. On a GPU all of them are plain MLX.

MLX's CPU build takes exponentials one at a time, and has no product of a matrix with a single row.
"""

import math

import mlx.core as mx
import numpy as np
from mlx import nn

from ...blocks.attention import Attention, KeysValues

BLOCK = 1 << 15  # values worked on at once, so that they stay in the processor's cache
FEW_QUERIES = 100  # with more, attention goes head by head for the same reason
# Abramowitz and Stegun, formula 7.1.26: erfc to within 1.5e-7.
ERFC_SCALE = 0.3275911
ERFC_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def suits_numpy(x: mx.array) -> bool:
    return mx.default_device().type == mx.cpu and x.dtype == mx.float32


def is_one_row(x: mx.array) -> bool:
    return suits_numpy(x) and x.size == x.shape[-1]


def times_row(weight: mx.array, x: mx.array) -> mx.array:
    """`x @ weight.T`. BLAS would first repack the whole matrix, which takes three times as long."""
    row = np.array(x, copy=False).ravel()
    return mx.array(np.einsum("ij,j", np.array(weight, copy=False), row)).reshape(*x.shape[:-1], -1)


class Linear(nn.Linear):
    def __call__(self, x: mx.array) -> mx.array:
        if not is_one_row(x):
            return super().__call__(x)
        product = times_row(self.weight, x)
        return product + self.bias if "bias" in self else product


class TiedEmbedding(nn.Embedding):
    def as_linear(self, x: mx.array) -> mx.array:
        return times_row(self.weight, x) if is_one_row(x) else super().as_linear(x)


class WhisperAttention(Attention):
    projection = Linear

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads, key_bias=False)

    def mix(self, queries: mx.array, memory: KeysValues, causal: bool) -> mx.array:
        if causal or not suits_numpy(queries):
            return super().mix(queries, memory, causal)
        groups = self.heads if queries.shape[2] > FEW_QUERIES else 1
        parts = (mx.split(part, groups, axis=1) for part in (queries * queries.shape[-1] ** -0.5, *memory))
        return mx.concatenate([_mix_heads(*group) for group in zip(*parts, strict=True)], axis=1)


def _mix_heads(queries: mx.array, keys: mx.array, values: mx.array) -> mx.array:
    weights = queries @ keys.swapaxes(2, 3)
    shared = np.array(weights, copy=False)  # the same memory
    shared -= shared.max(axis=-1, keepdims=True)
    np.exp(shared, out=shared)
    mixed = weights @ values / mx.array(shared.sum(axis=-1, keepdims=True))
    mx.eval(mixed)  # frees the weights before the next head's are made
    return mixed


def gelu(x: mx.array) -> mx.array:
    if not suits_numpy(x):
        return nn.gelu(x)
    values = np.array(x).ravel()
    for start in range(0, len(values), BLOCK):
        block = values[start : start + BLOCK]
        size = np.abs(block)
        t = 1 / (1 + ERFC_SCALE / math.sqrt(2) * size)
        tail = np.zeros_like(block)
        for term in ERFC_TERMS:
            tail += term
            tail *= t
        block[:] = np.maximum(block, 0) - 0.5 * size * tail * np.exp(-0.5 * size * size)
    return mx.array(values).reshape(x.shape)
