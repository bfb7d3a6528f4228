"""A tiny OmniVoice checkpoint from a seed, in the publisher's layout and in each MLX conversion's."""

import mlx.core as mx
import numpy as np

from . import tiny_higgs_codec
from . import tiny_parts as parts

LAYOUTS = ("publisher", "bfloat16", "mlx-audio", "rowwise-8bit", "rowwise-4bit")
MARKERS = [
    f"<|{name}|>"
    for name in [
        "denoise",
        "lang_start",
        "lang_end",
        "instruct_start",
        "instruct_end",
        "text_start",
        "text_end",
    ]
]
CODEBOOKS, CODES = 8, 1025


def config():
    return {
        "model_type": "omnivoice",
        "num_audio_codebook": CODEBOOKS,
        "audio_vocab_size": CODES,
        "audio_mask_id": CODES - 1,
        "llm_config": parts.qwen3_config(CODES),  # the publisher looks codes up in the text table too
    }


def tensors(seed=0):
    rng, llm = np.random.default_rng(seed), config()["llm_config"]
    return parts.qwen3_tensors(rng, llm, "llm.") | {
        "audio_embeddings.weight": parts.matrix(rng, CODEBOOKS * CODES, llm["hidden_size"], 0.2),
        "audio_heads.weight": parts.matrix(rng, CODEBOOKS * CODES, llm["hidden_size"], 0.3),
        "codebook_layer_offsets": np.arange(CODEBOOKS) * CODES,
    }


def build(folder, seed=0, layout="publisher"):
    weights = tensors(seed)
    if layout.startswith("rowwise"):
        arrays = parts.as_mlx(_rowwise(weights, int(layout[-4])), mx.float16)
    else:
        weights = _a_table_for_each_codebook(weights) if layout == "mlx-audio" else weights
        arrays = parts.as_mlx(weights, mx.float32 if layout == "publisher" else mx.bfloat16)
    parts.write_tensors(folder, arrays)
    parts.write_json(folder / "config.json", config())
    parts.write_tokenizer(folder, MARKERS)
    parts.write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast"})
    tiny_higgs_codec.build(
        folder / "audio_tokenizer", seed, mx.bfloat16 if layout == "mlx-audio" else mx.float32
    )
    return folder


def round_rowwise(matrix, bits):
    """Whole numbers [rows, groups, 64] and the float16 scale of each group."""
    groups, largest = matrix.reshape(len(matrix), -1, 64), 2 ** (bits - 1) - 1
    scales = (np.abs(groups).max(axis=2) / largest).astype(np.float16)
    return np.round(groups / scales[..., None]).clip(-largest, largest).astype(np.int8), scales


def _rowwise(weights, bits):
    stored = dict(weights)
    for name, tensor in weights.items():
        if tensor.ndim == 2:
            stored[name], stored[f"{name}.scales"] = round_rowwise(tensor, bits)
            if bits == 4:
                nibbles = (stored[name] + 8).astype(np.uint8)
                stored[name] = nibbles[..., ::2] | nibbles[..., 1::2] << 4
    return stored


def _a_table_for_each_codebook(weights):
    stored = {"backbone." + name[4:]: tensor for name, tensor in weights.items() if name.startswith("llm.")}
    for table in ("audio_embeddings", "audio_heads"):
        for book, rows in enumerate(np.split(weights[f"{table}.weight"], CODEBOOKS)):
            stored[f"{table}.{book}.weight"] = rows
    return stored
