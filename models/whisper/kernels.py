"""The steps that MLX runs slowly on a CPU, handed to NumPy there. On a GPU all of them are plain MLX.

MLX's CPU build takes exponentials one at a time, and has no product of a matrix with a single row.
Handing a single row to its thread also costs more than the arithmetic.
"""

import math

import mlx.core as mx
import numpy as np
from mlx import nn

from ...blocks.attention import Attention, KeysValues

BLOCK = 1 << 15  # values worked on at once, so that they stay in the processor's cache
FEW_QUERIES = 100  # with more, attention goes head by head for the same reason
# Lost in float32's rounding already. Far lower ones give subnormals, which are slow on Intel processors.
LOWEST_EXPONENT = -40.0
# Abramowitz and Stegun, formula 7.1.26: erfc to within 1.5e-7.
ERFC_SCALE = 0.3275911
ERFC_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def suits_numpy(x: mx.array) -> bool:
    return mx.default_device().type == mx.cpu and x.dtype == mx.float32


def is_one_row(x: mx.array) -> bool:
    return suits_numpy(x) and x.size == x.shape[-1]


def view(x: mx.array) -> np.ndarray:
    """The same memory."""
    return np.array(x, copy=False)


def times_row(weight: mx.array, x: mx.array) -> np.ndarray:
    """`x @ weight.T`. MLX's product would first repack the whole matrix, which takes three times as long."""
    return (view(weight) @ view(x).ravel()).reshape(*x.shape[:-1], -1)


class Linear(nn.Linear):
    def __call__(self, x: mx.array) -> mx.array:
        if not is_one_row(x):
            return super().__call__(x)
        product = times_row(self.weight, x)
        return mx.array(product + view(self.bias) if "bias" in self else product)


class LayerNorm(nn.LayerNorm):
    def __call__(self, x: mx.array) -> mx.array:
        if not is_one_row(x):
            return super().__call__(x)
        row = view(x)
        normed = (row - row.mean()) / np.sqrt(row.var() + self.eps)
        return mx.array(normed * view(self.weight) + view(self.bias))


class TiedEmbedding(nn.Embedding):
    def as_linear(self, x: mx.array) -> mx.array:
        return mx.array(times_row(self.weight, x)) if is_one_row(x) else super().as_linear(x)


class WhisperAttention(Attention):
    projection = Linear

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads, key_bias=False)

    def mix(self, queries: mx.array, memory: KeysValues, causal: bool) -> mx.array:
        if causal or not suits_numpy(queries):
            return super().mix(queries, memory, causal)
        if queries.shape[2] == 1:
            return _mix_one(view(queries), *map(view, memory))
        groups = self.heads if queries.shape[2] > FEW_QUERIES else 1
        parts = (mx.split(part, groups, axis=1) for part in (queries * queries.shape[-1] ** -0.5, *memory))
        return mx.concatenate([_mix_heads(*group) for group in zip(*parts, strict=True)], axis=1)


def _mix_one(query: np.ndarray, keys: np.ndarray, values: np.ndarray) -> mx.array:
    weights = query * query.shape[-1] ** -0.5 @ keys.swapaxes(2, 3)
    totals = _weigh(weights)
    return mx.array(weights @ values / totals)


def _mix_heads(queries: mx.array, keys: mx.array, values: mx.array) -> mx.array:
    weights = queries @ keys.swapaxes(2, 3)
    totals = _weigh(view(weights))
    mixed = weights @ values / mx.array(totals)
    mx.eval(mixed)  # frees the weights before the next head's are made
    return mixed


def _weigh(scores: np.ndarray) -> np.ndarray:
    """A softmax in place, short of dividing by the totals that it returns."""
    scores -= scores.max(axis=-1, keepdims=True)
    return _exp(scores).sum(axis=-1, keepdims=True)


def _exp(x: np.ndarray) -> np.ndarray:
    """In place."""
    return np.exp(np.maximum(x, LOWEST_EXPONENT, out=x), out=x)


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
        block[:] = np.maximum(block, 0) - 0.5 * size * tail * _exp(-0.5 * size * size)
    return mx.array(values).reshape(x.shape)
