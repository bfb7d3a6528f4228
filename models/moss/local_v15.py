"""MOSS-TTS Local 1.5: for each pass of the backbone, a GPT-2 block draws a frame's codes one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mlx.core as mx
from mlx import nn

from ...blocks.architecture import State
from ...blocks.cache import KVCache
from ...blocks.checkpoint import parse_config
from ...blocks.layers import Fusing, select_rows, streamlined
from .network import LocalNetwork, Sampling, Step, also_seen
from .prompt import PAD


@dataclass(frozen=True)
class BlockConfig:
    n_embd: int
    n_head: int
    n_inner: int
    layer_norm_epsilon: float = 1e-6
    rope_base: float = 1e6


class Block(Fusing):
    def __init__(self, config: BlockConfig) -> None:
        super().__init__()
        self.config, width = config, config.n_embd
        self.ln_1, self.ln_2, self.ln_f = (nn.LayerNorm(width, config.layer_norm_epsilon) for _ in range(3))
        self.c_attn, self.c_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fc_in, self.fc_out = nn.Linear(width, config.n_inner), nn.Linear(config.n_inner, width)

    def fuse(self) -> None:
        for name in ("c_attn", "c_proj", "fc_in", "fc_out"):
            self[name] = streamlined(self[name])

    def heads(self, x: mx.array, position: int) -> mx.array:
        """[rows, width] to [rows, heads, 1, head width]: the queries, then each key with its value."""
        head = self.config.n_embd // self.config.n_head
        plain = self.c_attn(self.ln_1(x)).reshape(len(x), -1, 1, head)
        rope = nn.RoPE(head, traditional=True, base=self.config.rope_base)
        turned = rope(plain, position) if position else plain
        (queries, keys, _), values = mx.split(turned, 3, axis=1), plain[:, -self.config.n_head :]
        return mx.concatenate([queries, mx.stack([keys, values], axis=2).flatten(1, 2)], axis=1)

    def __call__(self, x: mx.array, heads: mx.array, cache: KVCache) -> mx.array:
        """The next position, [batch, width]."""
        cache.advance(1, x.dtype)
        queries, new = mx.split(heads, [self.config.n_head], axis=1)
        mixed = mx.fast.scaled_dot_product_attention(
            queries, *cache.append(0, new), scale=new.shape[3] ** -0.5
        )
        x = x + self.c_proj(mixed.reshape(x.shape))
        return self.ln_f(x + self.fc_out(nn.silu(self.fc_in(self.ln_2(x)))))


class LocalV15Network(LocalNetwork):
    TABLE_ROWS, PENALISES_PROMPT, HEARS_LAST = PAD, False, False

    def __init__(self, config: Mapping[str, Any], codebooks: int) -> None:
        super().__init__(config, codebooks)
        self.local = Block(parse_config(BlockConfig, config.get("gpt2_config")))
        self.stop_head = nn.Linear(self.width, 2, bias=False)

    def renames(self) -> dict[str, str | None]:
        return {
            "transformer.": "backbone.",
            "audio_embeddings.": "tables.",
            "local_text_lm_head.": "stop_head.",
            **{f"local_transformer.{part}": "local." for part in ("h.0.attn.", "h.0.mlp.", "h.0.", "")},
            "text_lm_head.": None,  # these two are copies of the embeddings
            "audio_lm_heads.": None,
        }

    def fuse(self) -> None:
        super().fuse()
        self.books = [select_rows(self.table, slice(k * PAD, (k + 1) * PAD)) for k in range(self.codebooks)]

    @cached_property
    def code_heads(self) -> list[mx.array]:
        """A code always enters the block at the same position, so its heads can be looked up."""
        return [self.local.heads(book(mx.arange(PAD)), k) for k, book in enumerate(self.books[:-1], 1)]

    def step(
        self, hidden: mx.array, state: State, chance: mx.array, batch: Sequence[Any], sampling: Sampling
    ) -> Step:
        cache = KVCache()
        output = self.local(hidden, self.local.heads(hidden, 0), cache)
        stops = sampling.text.draw(self.stop_head(output), chance[:, 0])
        row = [mx.where(stops, self.ids.audio_end, self.ids.audio_assistant_gen_slot)]
        for k, book in enumerate(self.books):
            if k:
                output = self.local(self.books[k - 1](row[-1]), self.code_heads[k - 1][row[-1]], cache)
            seen = state[0][:, k, :PAD] if state else None
            row.append(sampling.audio.draw(book.as_linear(output), chance[:, 1 + k], seen))
        rows = mx.stack(row, axis=1)
        return rows, also_seen(state, rows[:, 1:])
