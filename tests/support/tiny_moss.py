"""Tiny MOSS language models with random weights, which speak for a second or two and then stop.

A purely random model would never open its audio, or never close it. So the first few channels of the
hidden state, which no layer writes to, carry a constant and a count that walks through `STATES` ids.
"""

import re
from pathlib import Path

import numpy as np

from support.tiny_parts import as_mlx, quantised, write_json, write_tensors, write_tokenizer
from voicebooth.models.moss.spec import SPECS

WIDTH, VOCAB, STATES, FIRST_STATES = 64, 320, 24, 8
WIRED = 1 + STATES
COUNTING_CODES = np.arange(1000, 1000 + STATES)
SPECIAL = ("pad", "im_start", "im_end", "audio_start", "audio_end", "audio_user_slot")
SPECIAL += ("audio_assistant_gen_slot", "audio_assistant_delay_slot")
IDS = {name: 256 + index for index, name in enumerate(SPECIAL)}
START, END, GEN, DELAY = (IDS[SPECIAL[index]] for index in (3, 4, 6, 7))
QWEN3 = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 2, "vocab_size": VOCAB}
QWEN3 |= {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 32, "rope_theta": 1e6}
QWEN3 |= {"max_position_embeddings": 32768}
# What each MLX conversion quantises, and where it keeps its files.
CONVERSIONS = {
    "mlx-backbone": (r"language_model\.layers\.", "."),  # mlx-community/MOSS-TTS-8B-8bit
    "mlx-all": ("", "mlx-int8"),  # MOSS-TTSD-v1.0-MLX-8bit, MOSS-TTS-Local-Transformer-MLX-8bit
    "mlx-audio": ("(?!audio_embeddings)", "."),  # MOSS-TTS-Local-Transformer-v1.5-8bit and -4bit
}


def build(folder, model_id="moss-ttsd", seed=0, layout="publisher", bits=8, mute=False):
    """`layout` is "publisher" or a key of `CONVERSIONS`. A `mute` model ends without any audio.

    The codec to go with it is `tiny_moss_codec.build(other, codec_version(model_id))`.
    """
    spec = next(spec for spec in SPECS if spec.id == model_id)
    make = {"delay": _delay, "local_v10": _local_v10, "local_v15": _local_v15}[spec.architecture]
    config, tensors = make(np.random.default_rng(seed), spec.codebooks, mute)
    config |= {"n_vq": spec.codebooks, "language_config": QWEN3, "sampling_rate": spec.sample_rate}
    config |= {f"{name}_token_id": value for name, value in IDS.items()}
    tensors = as_mlx({name: value.astype(np.float32) for name, value in tensors.items()})
    target = Path(folder)
    if layout != "publisher":
        pattern, subfolder = CONVERSIONS[layout]
        target /= subfolder
        config["quantization"] = {"bits": bits, "group_size": 64, "mode": "affine"}
        tensors = quantised(tensors, bits, re.compile(pattern).match)
    write_json(target / "config.json", config)
    write_tensors(target, tensors, shards=1 if spec.architecture == "local_v15" else 2)
    write_tokenizer(target, [f"<|{name}|>" for name in SPECIAL])
    return Path(folder)


def codec_version(model_id):
    return 2 if model_id == "moss-local-v1.5" else 1


def _delay(random, codebooks, mute):
    tensors = _backbone(random, "language_model")
    tensors["lm_heads.0.weight"] = text_head = _head(random, VOCAB)
    for book in range(codebooks):
        tensors[f"emb_ext.{book}.weight"] = _table(random, 1025, codebooks)
        tensors[f"lm_heads.{book + 1}.weight"] = _head(random, 1025)
    _count(tensors["emb_ext.0.weight"], tensors["lm_heads.1.weight"], COUNTING_CODES)
    text_head[[IDS["im_end"] if mute else START, GEN], 0] = 12
    text_head[START, 0] -= 50 * mute
    text_head[DELAY, STATES] = 30
    return {"model_type": "moss_tts_delay"}, tensors


def _local_v10(random, codebooks, mute):
    assert not mute, "Local 1.0 always makes one frame"
    tensors = _backbone(random, "model.language_model") | _qwen3(random, "local_transformer", 1)
    tensors |= _adapter(random, "speech_embedding_to_local_mlp")
    for channel in range(1 + codebooks):
        tensors[f"model.embedding_list.{channel}.weight"] = _table(random, 1025, codebooks)
        tensors[f"lm_heads.{channel}.weight"] = _head(random, 1025 if channel else VOCAB)
        tensors[f"layer_norm_before_lm_heads.{channel}.weight"] = random.uniform(0.8, 1.2, WIDTH)
        tensors |= _adapter(random, f"local_to_speech_embedding_mlps.{channel}")
    tensors["model.embedding_list.0.weight"] = text = tensors[
        "model.language_model.embed_tokens.weight"
    ].copy()
    _count(text, tensors["lm_heads.0.weight"], np.array([*range(STATES - 1), END]))
    config = {"model_type": "moss_tts_delay", "local_num_layers": 1, "local_hidden_size": WIDTH}
    return config | {"local_ffn_hidden_size": WIDTH, "additional_mlp_ffn_hidden_size": WIDTH}, tensors


def _local_v15(random, codebooks, mute):
    tensors = _backbone(random, "transformer")
    tensors["text_lm_head.weight"] = tensors["transformer.embed_tokens.weight"]
    for book in range(codebooks):
        table = _table(random, 1024, codebooks)
        tensors[f"audio_embeddings.{book}.weight"] = tensors[f"audio_lm_heads.{book}.weight"] = table
    tensors["audio_embeddings.0.weight"][COUNTING_CODES, 1:WIRED] = 4 * np.eye(STATES)
    tensors["local_text_lm_head.weight"] = stop = _head(random, 2)
    stop[int(mute), 0], stop[1, STATES] = 20, 10
    block = "local_transformer.h.0"
    for name, rows in {
        "attn.c_attn": 3 * WIDTH,
        "attn.c_proj": WIDTH,
        "mlp.fc_in": WIDTH,
        "mlp.fc_out": WIDTH,
    }.items():
        tensors[f"{block}.{name}.weight"] = _matrix(random, rows, wired=name.endswith(("proj", "out")))
        tensors[f"{block}.{name}.bias"] = random.normal(0, 0.02, rows)
    for name in (f"{block}.ln_1", f"{block}.ln_2", "local_transformer.ln_f"):
        tensors[f"{name}.weight"] = random.uniform(0.9, 1.1, WIDTH)
        tensors[f"{name}.bias"] = random.normal(0, 0.02, WIDTH)
    # The heads are the embeddings here, so it is the attention that moves the count on.
    tensors[f"{block}.attn.c_attn.weight"][2 * WIDTH :][:WIRED] = np.eye(WIRED, WIDTH)
    tensors[f"{block}.attn.c_proj.weight"][2:WIRED, 1:STATES] = 4 * np.eye(STATES - 1)
    tensors[f"{block}.attn.c_proj.weight"][1 : 1 + FIRST_STATES, 0] = 1
    gpt2 = {"n_embd": WIDTH, "n_head": 2, "n_inner": WIDTH, "layer_norm_epsilon": 1e-6, "rope_base": 1e6}
    return {"model_type": "moss_tts_local", "qwen3_config": QWEN3, "gpt2_config": gpt2}, tensors


def _count(table, head, ids):
    """Each id is followed by the next; anything else by one of the first few."""
    table[ids, 1:WIRED] = 4 * np.eye(STATES)
    head[ids[:FIRST_STATES], 0] = 12
    head[ids[1:], 1:STATES] = 40 * np.eye(STATES - 1)


def _backbone(random, name):
    text = _table(random, VOCAB, 1)
    text[:, 0] = 4
    return {f"{name}.embed_tokens.weight": text} | _qwen3(random, name, QWEN3["num_hidden_layers"])


def _qwen3(random, name, layers):
    tensors = {f"{name}.norm.weight": random.uniform(0.8, 1.2, WIDTH)}
    for index in range(layers):
        layer = {"input_layernorm": WIDTH, "post_attention_layernorm": WIDTH}
        layer |= {"self_attn.q_norm": 32, "self_attn.k_norm": 32}
        layer = {part: random.uniform(0.8, 1.2, size) for part, size in layer.items()}
        layer |= {f"self_attn.{part}_proj": _matrix(random, 32) for part in "kv"}
        layer |= {part: _matrix(random) for part in ("self_attn.q_proj", "mlp.gate_proj", "mlp.up_proj")}
        layer |= {part: _matrix(random, wired=True) for part in ("self_attn.o_proj", "mlp.down_proj")}
        tensors |= {f"{name}.layers.{index}.{part}.weight": value for part, value in layer.items()}
    return tensors


def _adapter(random, name):
    """A SwiGLU that passes the wired channels through, gated by the constant."""
    gate, up, down = _matrix(random, wired=True), _matrix(random), _matrix(random)
    gate[:WIRED, 0], down[:, :WIRED] = 0.5, 0
    up[:WIRED] = down[:WIRED] = np.eye(WIRED, WIDTH)
    return {f"{name}.gate_proj.weight": gate, f"{name}.up_proj.weight": up, f"{name}.down_proj.weight": down}


def _matrix(random, rows=WIDTH, wired=False):
    matrix = random.normal(0, WIDTH**-0.5, (rows, WIDTH))
    matrix[: WIRED * wired] = 0
    return matrix


def _table(random, rows, summed):
    table = random.normal(0, summed**-0.5, (rows, WIDTH))
    table[:, :WIRED] = 0
    return table


def _head(random, rows):
    return _table(random, rows, 8)
