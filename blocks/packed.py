"""Qwen3 with full attention over several sequences laid end to end, so that none is padded."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

import mlx.core as mx

from .cache import additive
from .layers import compiled
from .qwen3 import Qwen3

# Up to this many positions, one masked attention serves all sequences. That is more arithmetic in fewer
# operations, which pays on CUDA only.
MASKED_POSITIONS = 1280 if mx.cuda.is_available() else 0
GROUP = 4  # layers started at once; the activations of all of them are held together


def packed_pass(model: Qwen3, lengths: Sequence[int], wanted: Sequence[int]) -> Callable[..., list[mx.array]]:
    """A function from embeddings of these lengths to the final states of the last `wanted` of each."""
    ends, first, width = list(accumulate(lengths)), model.config.num_attention_heads, model.config.head_dim
    positions = mx.concatenate([mx.arange(length) for length in lengths])
    at = mx.concatenate([mx.arange(end - last, end) for end, last in zip(ends, wanted, strict=True)])
    turns, cuts, mask = model.turns(positions), ends[:-1], None
    if len(positions) <= MASKED_POSITIONS:
        starts = mx.arange(len(positions)) - positions
        cuts, mask = [], additive(starts[:, None] == starts, model.norm.weight.dtype)
    mx.async_eval(at, turns, mask)  # or each compiled group would make them again

    def attend(heads: mx.array) -> mx.array:
        parts = heads[:, :first], heads[:, first::2], heads[:, first + 1 :: 2]
        return mx.fast.scaled_dot_product_attention(*parts, scale=width**-0.5, mask=mask).swapaxes(1, 2)

    def through(start: int, x: mx.array) -> mx.array:
        for layer in model.layers[start : start + GROUP]:
            mixed = mx.concatenate(list(map(attend, mx.split(layer.heads(x, turns), cuts, axis=2))), axis=1)
            x = layer.finish(x[at], mixed[:, at]) if layer is model.layers[-1] else layer.finish(x, mixed)
        return x

    groups: list[Callable] = [partial(through, start) for start in range(0, len(model.layers), GROUP)]
    traced = [compiled(group, shapeless=False) for group in groups]

    def run(sequences: list[mx.array]) -> list[mx.array]:
        x = mx.concatenate(sequences)
        for group in groups:
            mx.async_eval(x := group(x))
        groups[:] = traced  # tracing pays only for lengths that come again
        return list(mx.split(model.norm(x), list(accumulate(wanted))[:-1]))

    return run
