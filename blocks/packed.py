"""Qwen3 with full attention over several sequences laid end to end, so that none is padded."""

from collections.abc import Sequence
from itertools import accumulate

import mlx.core as mx

from .layers import add_product
from .qwen3 import Qwen3


def packed_pass(model: Qwen3, sequences: Sequence[mx.array], wanted: Sequence[int]) -> list[mx.array]:
    """Embeddings [positions, hidden] to the final states of the last `wanted` positions of each.

    The products take all sequences at once; only attention takes them one by one, and needs no mask.
    """
    config, x = model.config, mx.concatenate(list(sequences))
    ends = list(accumulate(map(len, sequences)))
    positions = mx.concatenate([mx.arange(len(sequence)) for sequence in sequences])
    for layer in model.layers:
        attention, gain = layer.self_attn, layer.self_attn.qk_gain
        # As a batch of single positions, one rotation gives each row its place in its own sequence.
        heads = attention.qkv_proj(layer.input_layernorm(x)).reshape(len(x), -1, 1, config.head_dim)
        both = mx.fast.rms_norm(heads, None, config.rms_norm_eps)[:, : len(gain)] * gain
        both = mx.fast.rope(
            both, config.head_dim, traditional=False, base=config.rope_theta, scale=1, offset=positions
        )
        queries, keys, values = (
            mx.split(part, ends[:-1], axis=2)
            for part in (
                *mx.split(both.swapaxes(0, 2), [config.num_attention_heads], axis=1),
                heads.swapaxes(0, 2)[:, len(gain) :],
            )
        )
        if layer is model.layers[-1]:
            queries = [part[:, :, -count:] for part, count in zip(queries, wanted, strict=True)]
            x = mx.concatenate([x[end - count : end] for end, count in zip(ends, wanted, strict=True)])
        mixed = [
            mx.fast.scaled_dot_product_attention(*parts, scale=config.head_dim**-0.5).swapaxes(1, 2)
            for parts in zip(queries, keys, values, strict=True)
        ]
        x = add_product(x, attention.o_proj, mx.concatenate(mixed, axis=1).reshape(len(x), -1))
        x = layer.mlp(layer.post_attention_layernorm(x), residual=x)
    return list(mx.split(model.norm(x), list(accumulate(wanted))[:-1]))
