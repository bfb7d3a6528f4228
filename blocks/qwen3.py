"""The one Qwen3: causal here and bidirectional in `packed`, with or without RoPE.

Build it, then pass it (or a module that holds it) through `checkpoint.load_weights`, which fuses it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import mlx.core as mx
from mlx import nn

from .cache import KVCache
from .checkpoint import parse_config
from .layers import Fusing, compiled, select_rows, stack, streamlined


@dataclass(frozen=True)
class Qwen3Config:
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    vocab_size: int  # 0: no `embed_tokens`
    head_dim: int = 128
    rms_norm_eps: float = 1e-6
    rope_theta: float | None = 1e6  # None: no positions at all
    max_position_embeddings: int = 32768

    @staticmethod
    def from_dict(values: object) -> "Qwen3Config":
        """From a published section such as `config.get("text_config")`."""
        if isinstance(values, dict):
            theta = (values.get("rope_parameters") or {}).get("rope_theta") or values.get("rope_theta")
            values = values | {"rope_theta": theta or Qwen3Config.rope_theta}
        return parse_config(Qwen3Config, values)


@compiled
def _gated(gate: mx.array, up: mx.array) -> mx.array:
    return gate * mx.sigmoid(gate) * up


class SwiGLU(Fusing):
    def __init__(self, width: int, inner: int, out: int | None = None) -> None:
        super().__init__()
        self.gate_proj = nn.Linear(width, inner, bias=False)
        self.up_proj = nn.Linear(width, inner, bias=False)
        self.down_proj = nn.Linear(inner, out or width, bias=False)

    def fuse(self) -> None:
        self.gate_up_proj = streamlined(stack([self.pop("gate_proj"), self.pop("up_proj")]))
        self.down_proj = streamlined(self.down_proj)

    def __call__(self, x: mx.array) -> mx.array:
        return self.down_proj(_gated(*mx.split(self.gate_up_proj(x), 2, axis=-1)))


class _Attention(Fusing):
    def __init__(self, config: Qwen3Config) -> None:
        super().__init__()
        self.config = config
        width, head = config.hidden_size, config.head_dim
        self.q_proj = nn.Linear(width, config.num_attention_heads * head, bias=False)
        self.k_proj = nn.Linear(width, config.num_key_value_heads * head, bias=False)
        self.v_proj = nn.Linear(width, config.num_key_value_heads * head, bias=False)
        self.o_proj = nn.Linear(config.num_attention_heads * head, width, bias=False)
        self.q_norm = nn.RMSNorm(head)
        self.k_norm = nn.RMSNorm(head)

    def fuse(self) -> None:
        """One product gives every head: the queries, then each key with its value, as the cache has them."""
        queries, keys = self.config.num_attention_heads, self.config.num_key_value_heads
        rows = mx.arange(2 * keys * self.config.head_dim).reshape(2, keys, -1).swapaxes(0, 1)
        paired = select_rows(stack([self.pop("k_proj"), self.pop("v_proj")]), rows.flatten())
        self.qkv_proj = streamlined(stack([self.pop("q_proj"), paired]))
        self.o_proj = streamlined(self.o_proj)
        self.gain = mx.stack([self.pop("q_norm").weight] * queries + [self.pop("k_norm").weight] * 2 * keys)
        self.is_value = mx.array([[False]] * queries + [[False], [True]] * keys)


class _Layer(nn.Module):
    def __init__(self, config: Qwen3Config) -> None:
        super().__init__()
        self.input_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.self_attn = _Attention(config)
        self.post_attention_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.mlp = SwiGLU(config.hidden_size, config.intermediate_size)

    def heads(self, x: mx.array, turns: mx.array, batch: int = 1) -> mx.array:
        """[batch x positions, hidden] to [batch, heads, positions, width]: one norm and rotation for all."""
        own = self.self_attn
        width, base = own.config.head_dim, own.config.rope_theta
        raw = own.qkv_proj(self.input_layernorm(x)).reshape(len(x), -1, width)
        heads = mx.where(own.is_value, raw, mx.fast.rms_norm(raw, None, own.config.rms_norm_eps) * own.gain)
        if base is not None:
            heads = heads.reshape(-1, 1, width)
            heads = mx.fast.rope(heads, width, traditional=False, base=base, scale=1, offset=turns)
        if len(x) == batch:  # even a view takes the host as long as a small product takes the device
            return heads.reshape(batch, -1, 1, width)
        return heads.reshape(batch, len(x) // batch, -1, width).swapaxes(1, 2)

    def finish(self, x: mx.array, mixed: mx.array) -> mx.array:
        """`mixed` is what attention gave, position by position."""
        x = x + self.self_attn.o_proj(mixed.reshape(len(x), -1))
        return x + self.mlp(self.post_attention_layernorm(x))


class Qwen3(nn.Module):
    """Takes embeddings [batch, positions, hidden] and gives hidden states after the final norm."""

    def __init__(self, config: Qwen3Config) -> None:
        super().__init__()
        self.config = config
        if config.vocab_size:
            self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.layers = [_Layer(config) for _ in range(config.num_hidden_layers)]
        self.norm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)

    @property
    def bytes_per_position(self) -> int:
        """Of its cache."""
        config = self.config
        return 2 * len(self.layers) * config.num_key_value_heads * config.head_dim * self.norm.weight.itemsize

    def turns(self, positions: mx.array) -> mx.array:
        """The position by which each head is rotated: for a value 0, which leaves it as it is."""
        return mx.where(self.layers[0].self_attn.is_value, 0, positions.reshape(-1, 1, 1)).flatten()

    def __call__(self, x: mx.array, cache: KVCache) -> mx.array:
        """Causal: `x` follows what the cache holds. A new cache is for a batch of one."""
        (batch, count, hidden), config = x.shape, self.config
        positions = mx.arange(cache.end, cache.end + count) - mx.array(cache.pads)[:, None]
        mask = cache.advance(count, x.dtype)
        x, turns, width = x.reshape(-1, hidden), self.turns(positions), config.head_dim
        heads = self.layers[0].heads(x, turns, batch)
        for index, traced in enumerate(self._traced):
            queries, new = mx.split(heads, [config.num_attention_heads], axis=1)
            if isinstance(mask, mx.array):  # as the queries of their key head, they read it only once
                queries = queries.reshape(batch, config.num_key_value_heads, -1, width)
            mixed = mx.fast.scaled_dot_product_attention(
                queries, *cache.append(index, new), scale=width**-0.5, mask=mask
            )
            if count == 1:
                x, heads = traced(x, mixed, turns)
            else:
                x, heads = self._onward(index, x, mixed.swapaxes(1, 2), turns)
                mx.async_eval(x)  # else the activations of many layers are held at once
        return self.norm(x).reshape(batch, count, hidden)

    def _onward(self, index: int, x: mx.array, mixed: mx.array, turns: mx.array) -> tuple[mx.array, mx.array]:
        """From a layer's attention to the next layer's heads. While decoding, its shapes seldom change."""
        x = self.layers[index].finish(x, mixed)
        return x, self.layers[index + 1].heads(x, turns, len(mixed)) if index + 1 < len(self.layers) else x

    @cached_property
    def _traced(self) -> list[Callable]:
        return [compiled(partial(self._onward, index), shapeless=False) for index in range(len(self.layers))]
