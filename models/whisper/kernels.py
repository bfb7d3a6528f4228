"""The encoder's two steps that MLX runs without vector instructions on a CPU, where NumPy has them.

They would take three quarters of the encoder's time there. The matrix products stay in MLX.
"""

import math

import mlx.core as mx
import numpy as np
from mlx import nn

from ...blocks.attention import Attention, KeysValues

BLOCK = 1 << 15  # values worked on at once, so that they stay in the processor's cache
# Abramowitz and Stegun, formula 7.1.26: erfc to within 1.5e-7.
ERFC_SCALE = 0.3275911
ERFC_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def suits_numpy(x: mx.array) -> bool:
    return mx.default_device().type == mx.cpu and x.dtype == mx.float32


class EncoderAttention(Attention):
    def mix(self, queries: mx.array, memory: KeysValues, causal: bool) -> mx.array:
        if causal or not suits_numpy(queries):
            return super().mix(queries, memory, causal)
        scaled = queries * queries.shape[-1] ** -0.5
        heads = zip(*(part.flatten(0, 1) for part in (scaled, *memory)), strict=True)
        return mx.stack([_mix_head(*head) for head in heads]).reshape(queries.shape)


def _mix_head(queries: mx.array, keys: mx.array, values: mx.array) -> mx.array:
    weights = queries @ keys.T
    shared = np.array(weights, copy=False)  # the same memory
    shared -= shared.max(axis=1, keepdims=True)
    np.exp(shared, out=shared)
    mixed = weights @ values / mx.array(shared.sum(axis=1, keepdims=True))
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
