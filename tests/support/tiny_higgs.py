"""A complete tiny Higgs checkpoint, in the publisher's layout and in those of the MLX conversions."""

import mlx.core as mx
import numpy as np

from support import tiny_higgs_codec, tiny_parts
from voicebooth.models.higgs.tags import TAGS

CODEC_PREFIX = "tied.embedding.modality_embeddings.0.model."
TEXT_TABLE = "tied.embedding.text_embedding.weight"
AUDIO_TABLE = "tied.embedding.modality_embeddings.0.embedding.weight"
MARKERS = ["<|tts|>", "<|audio|>", "<|text|>", "<|ref_audio|>", "<|ref_text|>"]
IDS, EOC = 1026, 1025
# Conversions differ in where the codec is. "mlx" has none, as the converter leaves it.
LAYOUTS = ("publisher", "mlx-embedded", "mlx-codec-file", "mlx-bare-codec-file", "mlx-codec-folder", "mlx")


def build(folder, seed=0, layout="publisher", bits=None, dtype=mx.bfloat16, endless=False):
    """Lines stop at random, mostly within two seconds. With `endless` they never do, and run to their length limit."""
    added = MARKERS + [tag.text for tag in TAGS]
    text_config = tiny_parts.qwen3_config(tiny_parts.BYTES + len(added))
    tensors = _network(np.random.default_rng(seed), text_config, endless)
    tiny_parts.write_tokenizer(folder, added)
    tiny_parts.write_json(folder / "audio_tokenizer" / "config.json", tiny_higgs_codec.config())
    config = {
        "model_type": "higgs_multimodal_qwen3" if layout == "publisher" else "higgs_audio_v3",
        "text_config": text_config,
        "audio_encoder_config": {"num_codebooks": 8, "vocab_size": IDS, "out_dim": 64},
    }
    if bits:
        config["quantization"] = {"group_size": 64, "bits": bits, "mode": "affine"}
    tiny_parts.write_json(folder / "config.json", config)
    arrays = _published(tensors, dtype) if layout == "publisher" else _converted(tensors, bits, dtype)
    codec = tiny_parts.as_mlx(tiny_higgs_codec.tensors(seed), dtype)
    prefixed = {CODEC_PREFIX + name: tensor for name, tensor in codec.items()}
    if layout in ("publisher", "mlx-embedded"):
        arrays |= prefixed
    elif layout.endswith("codec-file"):
        tiny_parts.write_tensors(folder, codec if "bare" in layout else prefixed, stem="codec")
    elif layout == "mlx-codec-folder":
        tiny_parts.write_tensors(folder / "audio_tokenizer", codec)
    tiny_parts.write_tensors(folder, arrays)
    return folder


def _network(rng, config, endless):
    tensors = tiny_parts.qwen3_tensors(rng, config, "backbone.")
    table = tiny_parts.matrix(rng, 8 * IDS, 64, 1.0)
    table[EOC] *= 0 if endless else 16 / np.linalg.norm(table[EOC])  # a logit of 0 is never a likely one
    # The table is also the head: without mixed signs it would only echo each row back.
    tensors["backbone.norm.weight"] *= 0.4 * rng.permutation(np.resize([1, -1], 64))
    return tensors | {"multimodal_embedding.weight": table}


def _published(tensors, dtype):
    text, audio = tensors.pop("backbone.embed_tokens.weight"), tensors.pop("multimodal_embedding.weight")
    body = {name.replace("backbone.", "body."): tensor for name, tensor in tensors.items()}
    heads = {"tied.head.text_head.weight": text, "tied.head.modality_heads.0.weight": audio}
    return tiny_parts.as_mlx(body | heads | {TEXT_TABLE: text, AUDIO_TABLE: audio}, dtype)


def _converted(tensors, bits, dtype):
    if not bits:
        return tiny_parts.as_mlx(tensors, dtype)
    return tiny_parts.quantised(tensors, bits, lambda path: path.startswith("backbone."), dtype)
