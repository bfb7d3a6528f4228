"""MOSS-TTS Local 1.5: for each pass of the backbone, a GPT-2 block draws a frame's codes one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mlx.core as mx
from mlx import nn

from ...blocks.architecture import AudioStream, State, Utterance
from ...blocks.cache import KVCache
from ...blocks.checkpoint import parse_config
from ...blocks.layers import select_rows
from ...core.speech import Codes
from .network import Network, PrimedStream, Sampling, Step, also_seen, seen_codes
from .prompt import PAD, Prompt


@dataclass(frozen=True)
class BlockConfig:
    n_embd: int
    n_head: int
    n_inner: int
    layer_norm_epsilon: float = 1e-6
    rope_base: float = 1e6


class Block(nn.Module):
    def __init__(self, config: BlockConfig) -> None:
        super().__init__()
        self.config, width = config, config.n_embd
        self.ln_1, self.ln_2, self.ln_f = (nn.LayerNorm(width, config.layer_norm_epsilon) for _ in range(3))
        self.c_attn, self.c_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fc_in, self.fc_out = nn.Linear(width, config.n_inner), nn.Linear(config.n_inner, width)

    def __call__(self, x: mx.array, cache: KVCache) -> mx.array:
        """The next position, [batch, width]."""
        head, position = self.config.n_embd // self.config.n_head, cache.end
        cache.advance(1)
        # One rotation over all heads of all rows; the rotated values are left unused.
        plain = self.c_attn(self.ln_1(x)).reshape(1, -1, 1, head)
        turned = mx.fast.rope(
            plain, head, traditional=True, base=self.config.rope_base, scale=1, offset=position
        )
        queries, keys, _ = mx.split(turned.reshape(len(x), -1, 1, head), 3, axis=1)
        keys, values = cache.append(0, keys, plain.reshape(len(x), -1, 1, head)[:, -self.config.n_head :])
        mixed = mx.fast.scaled_dot_product_attention(queries, keys, values, scale=head**-0.5)
        x = x + self.c_proj(mixed.reshape(x.shape))
        return self.ln_f(x + self.fc_out(nn.silu(self.fc_in(self.ln_2(x)))))


@dataclass(kw_only=True, eq=False)
class LocalV15Take(Utterance):
    end_id: int

    def read(self) -> Codes:
        frames = self.rows[-1][None, 1:]
        if self.rows[-1][0] != self.end_id:
            return frames
        self.stop_after()
        return frames[:0]


class LocalV15Network(Network):
    TABLE_ROWS = PAD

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

    def begin(self, prompt: Prompt, sampling: Sampling, stream: AudioStream, raw: bool) -> LocalV15Take:
        return LocalV15Take(
            prompt=prompt.rows,
            shared=prompt.shared,
            limit=prompt.limit,
            stream=PrimedStream(stream, [prompt.prefix]),
            state=seen_codes(prompt.prefix[:0], sampling),  # this model's penalty leaves out the prompt
            end_id=self.ids.audio_end,
        )

    def step(
        self, hidden: mx.array, state: State, chance: mx.array, batch: Sequence[Any], sampling: Sampling
    ) -> Step:
        cache = KVCache()
        output = self.local(hidden, cache)
        stops = sampling.text.draw(self.stop_head(output), chance[:, 0])
        row = [mx.where(stops, self.ids.audio_end, self.ids.audio_assistant_gen_slot)]
        for k, book in enumerate(self.books):
            if k:
                output = self.local(self.books[k - 1](row[-1]), cache)
            seen = state[0][:, k, :PAD] if state else None
            row.append(sampling.audio.draw(book.as_linear(output), chance[:, 1 + k], seen))
        rows = mx.stack(row, axis=1)
        return rows, also_seen(state, rows[:, 1:])
