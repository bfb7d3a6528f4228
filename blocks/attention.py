"""Plain multi-head attention with biases, as Whisper and HuBERT have it."""

import mlx.core as mx
from mlx import nn

KeysValues = tuple[mx.array, mx.array]  # each [batch, heads, positions, head width]


class Attention(nn.Module):
    projection: type[nn.Linear] = nn.Linear

    def __init__(self, width: int, heads: int, key_bias: bool = True) -> None:
        super().__init__()
        self.heads = heads
        self.q_proj = self.projection(width, width)
        self.k_proj = self.projection(width, width, bias=key_bias)
        self.v_proj = self.projection(width, width)
        self.out_proj = self.projection(width, width)

    def __call__(self, x: mx.array) -> mx.array:
        """Every position of `x` [batch, positions, width] sees every other."""
        return self.attend(x, self.keys_values(x))

    def keys_values(self, source: mx.array) -> KeysValues:
        return self._split_heads(self.k_proj(source)), self._split_heads(self.v_proj(source))

    def attend(self, x: mx.array, memory: KeysValues, causal: bool = False) -> mx.array:
        """With `causal`, `x` holds the last positions of `memory`."""
        mixed = self.mix(self._split_heads(self.q_proj(x)), memory, causal)
        return self.out_proj(mixed.swapaxes(1, 2).flatten(2))

    def mix(self, queries: mx.array, memory: KeysValues, causal: bool) -> mx.array:
        return mx.fast.scaled_dot_product_attention(
            queries, *memory, scale=queries.shape[-1] ** -0.5, mask="causal" if causal else None
        )

    def _split_heads(self, x: mx.array) -> mx.array:
        return mx.unflatten(x, -1, (self.heads, -1)).swapaxes(1, 2)
