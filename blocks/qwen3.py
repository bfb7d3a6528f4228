"""The one Qwen3: causal or bidirectional, with or without RoPE.

Build it, then pass it (or a module that holds it) through `checkpoint.load_weights`, which fuses it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import mlx.core as mx
from mlx import nn

from .cache import KVCache
from .checkpoint import parse_config
from .layers import Fusing, add_product, stack

Remember = Callable[[mx.array, mx.array], tuple[mx.array, mx.array]]


@dataclass(frozen=True)
class Qwen3Config:
    """Vary it with `dataclasses.replace`."""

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


@dataclass(frozen=True)
class _Pass:
    """What every layer of one pass shares."""

    offset: int | mx.array
    mask: mx.array | str | None


def _gated(gate: mx.array, up: mx.array) -> mx.array:
    return gate * mx.sigmoid(gate) * up


@cache
def _gating() -> Callable[[mx.array, mx.array], mx.array]:
    # On a CPU, compiling needs a C++ compiler and takes seconds.
    return mx.compile(_gated, shapeless=True) if mx.default_device() == mx.gpu else _gated


class SwiGLU(Fusing):
    def __init__(self, width: int, inner: int, out: int | None = None) -> None:
        super().__init__()
        self.gate_proj = nn.Linear(width, inner, bias=False)
        self.up_proj = nn.Linear(width, inner, bias=False)
        self.down_proj = nn.Linear(inner, out or width, bias=False)

    def fuse(self) -> None:
        self.gate_up_proj = stack([self.pop("gate_proj"), self.pop("up_proj")])

    def __call__(self, x: mx.array, residual: mx.array | None = None) -> mx.array:
        inner = _gating()(*mx.split(self.gate_up_proj(x), 2, axis=-1))
        return self.down_proj(inner) if residual is None else add_product(residual, self.down_proj, inner)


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
        self.qkv_proj = stack([self.pop("q_proj"), self.pop("k_proj"), self.pop("v_proj")])
        queries = mx.tile(self.pop("q_norm").weight, (self.config.num_attention_heads, 1, 1))
        keys = mx.tile(self.pop("k_norm").weight, (self.config.num_key_value_heads, 1, 1))
        self.qk_gain = mx.concatenate([queries, keys])  # [heads, 1, head width]

    def __call__(
        self, x: mx.array, shared: _Pass, remember: Remember | None, rows: mx.array | None
    ) -> mx.array:
        """The mixed values, before `o_proj`."""
        config, gain = self.config, self.qk_gain
        heads = mx.unflatten(self.qkv_proj(x), -1, (-1, config.head_dim))
        # Queries and keys share one norm and one rotation. Norming the values too saves a copy.
        both = mx.fast.rms_norm(heads, None, config.rms_norm_eps).swapaxes(1, 2)[:, : len(gain)] * gain
        if config.rope_theta is not None:
            both = mx.fast.rope(
                both,
                config.head_dim,
                traditional=False,
                base=config.rope_theta,
                scale=1,
                offset=shared.offset,
            )
        queries, keys = mx.split(both, [config.num_attention_heads], axis=1)
        values = heads.swapaxes(1, 2)[:, len(gain) :]
        if remember:
            keys, values = remember(keys, values)
        if rows is not None:
            queries = mx.take_along_axis(queries, rows[:, None, :, None], axis=2)
        mixed = mx.fast.scaled_dot_product_attention(
            queries, keys, values, scale=config.head_dim**-0.5, mask=shared.mask
        )
        return mixed.swapaxes(1, 2).flatten(2)


class _Layer(nn.Module):
    def __init__(self, config: Qwen3Config) -> None:
        super().__init__()
        self.input_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.self_attn = _Attention(config)
        self.post_attention_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.mlp = SwiGLU(config.hidden_size, config.intermediate_size)

    def __call__(
        self, x: mx.array, shared: _Pass, remember: Remember | None = None, rows: mx.array | None = None
    ) -> mx.array:
        mixed = self.self_attn(self.input_layernorm(x), shared, remember, rows)
        if rows is not None:
            x = mx.take_along_axis(x, rows[:, :, None], axis=1)
        x = add_product(x, self.self_attn.o_proj, mixed)
        return self.mlp(self.post_attention_layernorm(x), residual=x)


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

    def __call__(self, x: mx.array, cache: KVCache) -> mx.array:
        """Causal: `x` follows what the cache holds. Start with `KVCache(batch)`."""
        shared = _Pass(*cache.advance(x.shape[1]))
        for index, layer in enumerate(self.layers):
            x = layer(x, shared, partial(cache.append, index))
        return self.norm(x)

    def bidirectional(
        self, x: mx.array, real: mx.array | None = None, rows: mx.array | None = None
    ) -> mx.array:
        """Every position sees every real one. Pad on the right: positions count from 0.

        `real` [batch, positions] is False on padding. `rows` [batch, wanted] lists the positions, all in
        range, to return; the last layer works on those alone.
        """
        shared = _Pass(0, None if real is None else real[:, None, None, :])
        for layer in self.layers[:-1]:
            x = layer(x, shared)
        return self.norm(self.layers[-1](x, shared, rows=rows))
