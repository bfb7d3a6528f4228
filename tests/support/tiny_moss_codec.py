"""A tiny MOSS codec with random weights, whose every decode is noise at about the level of speech."""

import json
from pathlib import Path

import mlx.core as mx
import numpy as np

WIDTH, INNER, LATENT, RVQ = 64, 64, 32, 16
# The published windows in seconds, from the stage nearest the samples inwards.
WINDOWS = {1: (10, 10, 10, 10), 2: (1, 2, 4, 8, 10, 10)}
V1_NAMES = {"in_proj": "in_projs.0", "self_attn.out_proj": "self_attn.out_projs.0"}
V1_NAMES |= {"ffn.0": "linear1", "ffn.2": "linear2"}


def build(folder, version=1, seed=0, layout="publisher", window_scale=1.0):
    """`layout` is "publisher", "mlx-8bit" (version 1) or "mlx-bf16" (version 2)."""
    folder = Path(folder)
    config = _config(version, window_scale)
    random = np.random.default_rng(seed)
    tensors = _quantizer(random, folded=layout == "mlx-8bit")
    for side in ("encoder", "decoder"):
        for index, step in enumerate(config[f"{side}_kwargs"]):
            if "d_model" in step:
                stage = _stage(random, step, version)
                tensors |= {f"{side}.{index}.{name}": value for name, value in stage.items()}
    tensors[f"decoder.{len(config['decoder_kwargs']) - 2}.output_proj.weight"] *= 0.08
    dtype = mx.bfloat16 if layout == "mlx-bf16" else mx.float32
    tensors = {name: mx.array(value.astype(np.float32)).astype(dtype) for name, value in tensors.items()}
    if layout == "mlx-8bit":
        config["quantization"] = {"bits": 8, "group_size": 32, "mode": "affine"}
        for name, value in list(tensors.items()):
            if value.ndim == 2 and value.shape[1] % 32 == 0:
                names = [name.replace("weight", part) for part in ("weight", "scales", "biases")]
                tensors.update(zip(names, mx.quantize(value, 32, 8), strict=True))
    target = folder / "mlx-int8" if layout == "mlx-8bit" else folder
    target.mkdir(parents=True, exist_ok=True)
    (target / "config.json").write_text(json.dumps(config))
    mx.save_safetensors(str(target / "model.safetensors"), tensors)
    return folder


def _config(version, window_scale):
    encoder, decoder = [], []
    for index, seconds in enumerate(WINDOWS[version]):
        outer = WIDTH if index else 240
        stage = {"module_type": "Transformer", "d_model": WIDTH, "dim_feedforward": INNER}
        stage |= {"num_heads": 2, "num_layers": 1, "max_period": 10000}
        stage |= {"context_duration": seconds * window_scale} if version == 2 else {}
        patch = {"module_type": "PatchedPretransform", "patch_size": 2 if index else 240}
        encoder += [patch, stage | {"input_dimension": outer, "output_dimension": LATENT}]
        decoder[:0] = [stage | {"input_dimension": LATENT, "output_dimension": outer}, patch]
    quantizer = {"input_dim": LATENT, "rvq_dim": RVQ, "output_dim": LATENT, "num_quantizers": 32}
    return {
        "model_type": "moss-audio-tokenizer",
        "sampling_rate": 24000 * version,
        "downsample_rate": 1920 * version,
        "causal_transformer_context_duration": 10 * window_scale,
        "encoder_kwargs": encoder,
        "decoder_kwargs": decoder,
        "quantizer_kwargs": quantizer | {"codebook_size": 1024, "codebook_dim": 8},
    } | ({"number_channels": 2, "enable_channel_interleave": True} if version == 2 else {})


def _stage(random, step, version):
    shapes = {
        "self_attn.in_proj": (3 * WIDTH, WIDTH),
        "self_attn.out_proj": (WIDTH, WIDTH),
        "ffn.0": (INNER, WIDTH),
        "ffn.2": (WIDTH, INNER),
    }
    layer = {f"{name}.weight": _matrix(random, shape) for name, shape in shapes.items()}
    for part in (1, 2):
        layer[f"norm{part}.weight"] = random.uniform(0.8, 1.2, WIDTH)
        layer[f"norm{part}.bias"] = random.normal(0, 0.05, WIDTH)
        layer[f"layer_scale_{part}.scale"] = random.uniform(0.1, 0.4, WIDTH)
    for new, old in V1_NAMES.items() if version == 1 else ():
        layer = {name.replace(new, old): value for name, value in layer.items()}
    tensors = {f"transformer.layers.0.{name}": value for name, value in layer.items()}
    ends = {"input_proj": (WIDTH, step["input_dimension"]), "output_proj": (step["output_dimension"], WIDTH)}
    for name, shape in ends.items():
        if version == 2 or shape[0] != shape[1]:
            tensors[f"{name}.weight"] = _matrix(random, shape)
    return tensors


def _quantizer(random, folded):
    tensors = {}
    maps = {"input_proj": (RVQ, LATENT), "output_proj": (LATENT, RVQ)}
    for level in range(32):
        tensors[f"quantizers.{level}.codebook.weight"] = random.normal(0, 0.6 * 0.8**level, (1024, 8))
        maps |= {f"quantizers.{level}.in_proj": (8, RVQ), f"quantizers.{level}.out_proj": (RVQ, 8)}
    for name, shape in maps.items():
        gain, direction = random.uniform(0.8, 1.2, (shape[0], 1, 1)), random.normal(size=(*shape, 1))
        tensors[f"{name}.bias"] = random.normal(0, 0.02, shape[0])
        if folded:
            tensors[f"{name}.weight"] = gain * direction / np.linalg.norm(direction, axis=1, keepdims=True)
        else:
            tensors[f"{name}.parametrizations.weight.original0"] = gain
            tensors[f"{name}.parametrizations.weight.original1"] = direction
    return {f"quantizer.{name}": value for name, value in tensors.items()}


def _matrix(random, shape):
    return random.normal(0, shape[1] ** -0.5, shape)
