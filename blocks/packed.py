"""Qwen3 with full attention over several sequences laid end to end, so that none is padded."""

from collections.abc import Sequence
from itertools import accumulate

import mlx.core as mx

from .cache import additive
from .qwen3 import Qwen3

# Up to this many positions, one masked attention serves all sequences. That is more arithmetic in fewer
# operations, which pays on CUDA only.
MASKED_POSITIONS = 1280 if mx.cuda.is_available() else 0


def packed_pass(model: Qwen3, sequences: Sequence[mx.array], wanted: Sequence[int]) -> list[mx.array]:
    """Embeddings [positions, hidden] to the final states of the last `wanted` positions of each."""
    x, lengths = mx.concatenate(list(sequences)), list(map(len, sequences))
    ends, first, width = list(accumulate(lengths)), model.config.num_attention_heads, model.config.head_dim
    positions = mx.concatenate([mx.arange(length) for length in lengths])
    turns, cuts, mask = model.turns(positions), ends[:-1], None
    if len(x) <= MASKED_POSITIONS:
        starts = mx.arange(len(x)) - positions
        cuts, mask = [], additive(starts[:, None] == starts, x.dtype)

    def attend(heads: mx.array) -> mx.array:
        parts = heads[:, :first], heads[:, first::2], heads[:, first + 1 :: 2]
        return mx.fast.scaled_dot_product_attention(*parts, scale=width**-0.5, mask=mask).swapaxes(1, 2)

    for index, layer in enumerate(model.layers, 1):
        heads = layer.self_attn.heads(layer.input_layernorm(x), turns)
        heads = heads.reshape(1, len(x), -1, width).swapaxes(1, 2)
        mixed = mx.concatenate(list(map(attend, mx.split(heads, cuts, axis=2))), axis=1)
        if index == len(model.layers):
            at = mx.concatenate([mx.arange(end - last, end) for end, last in zip(ends, wanted, strict=True)])
            x, mixed = x[at], mixed[:, at]
        x = layer.finish(x, mixed)
        if index % 4 == 0:
            mx.async_eval(x)  # else the activations of many layers are held at once
    return list(mx.split(model.norm(x), list(accumulate(wanted))[:-1]))
