"""Parts of tiny checkpoints. Values come from NumPy, so they are the same on every backend."""

import json

import mlx.core as mx
import numpy as np
from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers

from voicebooth.blocks.checkpoint import quantise

BYTES = 256  # a tiny tokenizer's added tokens count from here


def matrix(rng, rows, columns, scale=None):
    """Normal values; by default a product with it keeps the input's size."""
    return (rng.standard_normal((rows, columns)) * (scale or columns**-0.5)).astype(np.float32)


def gain(rng, width):
    """A norm's weight."""
    return rng.uniform(0.7, 1.3, width).astype(np.float32)


def qwen3_config(vocab_size, **changes):
    return {
        "model_type": "qwen3",
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 64,
        "vocab_size": vocab_size,
        "rms_norm_eps": 1e-6,
        "max_position_embeddings": 32768,
        "rope_parameters": {"rope_theta": 1000000, "rope_type": "default"},
    } | changes


def swiglu_tensors(rng, prefix, width, inner, out=None):
    return {
        f"{prefix}gate_proj.weight": matrix(rng, inner, width),
        f"{prefix}up_proj.weight": matrix(rng, inner, width),
        f"{prefix}down_proj.weight": matrix(rng, out or width, inner),
    }


def qwen3_tensors(rng, config, prefix=""):
    """Under transformers' names; `prefix` ends in a dot. A `vocab_size` of 0 leaves out `embed_tokens`."""
    width, head = config["hidden_size"], config["head_dim"]
    queries, keys = config["num_attention_heads"] * head, config["num_key_value_heads"] * head
    tensors = {"norm.weight": gain(rng, width)}
    if config["vocab_size"]:
        tensors["embed_tokens.weight"] = matrix(rng, config["vocab_size"], width, 1.0)
    for index in range(config["num_hidden_layers"]):
        layer = f"layers.{index}."
        tensors |= swiglu_tensors(rng, f"{layer}mlp.", width, config["intermediate_size"]) | {
            f"{layer}input_layernorm.weight": gain(rng, width),
            f"{layer}post_attention_layernorm.weight": gain(rng, width),
            f"{layer}self_attn.q_proj.weight": matrix(rng, queries, width),
            f"{layer}self_attn.k_proj.weight": matrix(rng, keys, width),
            f"{layer}self_attn.v_proj.weight": matrix(rng, keys, width),
            f"{layer}self_attn.o_proj.weight": matrix(rng, width, queries),
            f"{layer}self_attn.q_norm.weight": gain(rng, head),
            f"{layer}self_attn.k_norm.weight": gain(rng, head),
        }
    return {prefix + name: tensor for name, tensor in tensors.items()}


def as_mlx(tensors, dtype=mx.bfloat16):
    """Floats are cast; whole numbers keep their type."""
    arrays = {name: mx.array(tensor) for name, tensor in tensors.items()}
    return {name: a.astype(dtype) if mx.issubdtype(a.dtype, mx.floating) else a for name, a in arrays.items()}


def quantised(tensors, bits, wanted=lambda path: True, dtype=mx.bfloat16, group_size=64):
    """As an MLX conversion stores them: each matrix whose module path is `wanted` gains scales and biases."""
    arrays = as_mlx(tensors, dtype)
    paths = [name.removesuffix(".weight") for name in arrays if name.endswith(".weight")]
    quantise(arrays, list(filter(wanted, paths)), bits, group_size)
    return arrays


def write_json(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values), encoding="utf-8")


def write_tensors(folder, arrays, shards=1, stem="model"):
    """MLX arrays (see `as_mlx`, `quantised`) as one file, or as shards with an index."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [f"{stem}-{n + 1:05}-of-{shards:05}" for n in range(shards)] if shards > 1 else [stem]
    places = {name: f"{files[index % shards]}.safetensors" for index, name in enumerate(arrays)}
    for file in set(places.values()):
        mx.save_safetensors(
            str(folder / file), {name: arrays[name] for name in arrays if places[name] == file}
        )
    if shards > 1:
        write_json(folder / f"{stem}.safetensors.index.json", {"weight_map": places})


def write_tokenizer(folder, added):
    """One token a byte, then the `added` tokens from id `BYTES` on. Returns their ids by text."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(alphabet)}, []))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([AddedToken(text, normalized=False) for text in added])
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    return {text: tokenizer.token_to_id(text) for text in added}


def lazy_tensors(shapes, dtype=mx.bfloat16):
    """Stand-ins for a published list of names and shapes. They take no memory until evaluated."""
    return {name: mx.zeros(shape, dtype) for name, shape in shapes.items()}
