"""A tiny Higgs codec from a seed: the published names, strides and codebooks at small widths."""

import json

import mlx.core as mx
import numpy as np

STRIDES = [8, 5, 4, 2, 3]
KERNELS = [10, 3, 3, 3, 3, 2, 2]
ENCODER, DECODER, ACOUSTIC, FEATURES, SEMANTIC, INNER, ENTRY = 2, 64, 16, 16, 32, 48, 8
LATENT = ACOUSTIC + SEMANTIC
RMS = 0.1


def config():
    return {
        "model_type": "higgs_audio_v2_tokenizer",
        "sample_rate": 24000,
        "codebook_size": 1024,
        "codebook_dim": ENTRY,
        "target_bandwidths": [0.5, 1, 1.5, 2],
        "acoustic_model_config": {
            "model_type": "dac",
            "encoder_hidden_size": ENCODER,
            "decoder_hidden_size": DECODER,
            "hidden_size": ACOUSTIC,
            "downsampling_ratios": STRIDES,
            "upsampling_ratios": STRIDES,
        },
        "semantic_model_config": {
            "model_type": "hubert",
            "conv_dim": [FEATURES] * 7,
            "hidden_size": SEMANTIC,
            "intermediate_size": INNER,
            "num_attention_heads": 4,
            "num_hidden_layers": 2,
            "mask_time_prob": 0.0,
        },
    }


def tensors(seed=0):
    """Float32 MLX arrays in PyTorch's axis order, the tensors that only training needs included."""
    maker = _Maker(seed)
    maker.quantizer()
    maker.acoustic_encoder()
    maker.acoustic_decoder()
    maker.hubert()
    maker.semantic_convolutions()
    return {name: mx.array(values.astype(np.float32)) for name, values in maker.made.items()}


def build(folder, seed=0, dtype=mx.float32):
    """The codec as a folder of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config()))
    extractor = {"feature_extractor_type": "DacFeatureExtractor", "sampling_rate": 24000, "hop_length": 960}
    (folder / "preprocessor_config.json").write_text(json.dumps(extractor))
    weights = {name: tensor.astype(dtype) for name, tensor in tensors(seed).items()}
    mx.save_safetensors(str(folder / "model.safetensors"), weights, {"format": "pt"})
    return folder


class _Maker:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.made = {}

    def layer(self, name, *shape, bias=True, gain=1.0):
        self.made[f"{name}.weight"] = self.random.normal(0, gain / np.sqrt(np.prod(shape[1:])), shape)
        if bias:
            self.made[f"{name}.bias"] = self.random.normal(0, 0.02 * gain, shape[0])

    def norm(self, name, width):
        self.made[f"{name}.weight"] = self.random.uniform(0.8, 1.2, width)
        self.made[f"{name}.bias"] = self.random.normal(0, 0.05, width)

    def snake(self, name, width):
        self.made[f"{name}.alpha"] = self.random.uniform(0.5, 1.5, (1, width, 1))

    def units(self, block, width):
        for unit in (f"{block}.res_unit{number}" for number in (1, 2, 3)):
            self.snake(f"{unit}.snake1", width)
            self.layer(f"{unit}.conv1", width, width, 7)
            self.snake(f"{unit}.snake2", width)
            self.layer(f"{unit}.conv2", width, width, 1, gain=0.2)

    def quantizer(self):
        for book in (f"quantizer.quantizers.{number}" for number in range(8)):
            self.layer(f"{book}.project_in", ENTRY, LATENT)
            self.layer(f"{book}.project_out", LATENT, ENTRY, gain=0.35)
            self.made[f"{book}.codebook.embed"] = self.random.normal(0, 1, (1024, ENTRY))
            self.made[f"{book}.codebook.embed_avg"] = np.zeros((1024, ENTRY))
            self.made[f"{book}.codebook.cluster_size"] = np.zeros(1024)
            self.made[f"{book}.codebook.inited"] = np.ones(1)
        self.layer("fc", LATENT, LATENT)
        self.layer("fc1", SEMANTIC, LATENT)
        self.layer("fc2", ACOUSTIC, LATENT)

    def acoustic_encoder(self):
        self.layer("acoustic_encoder.conv1", ENCODER, 1, 7, gain=3)
        for depth, stride in enumerate(STRIDES):
            block, width = f"acoustic_encoder.block.{depth}", ENCODER << depth
            self.units(block, width)
            self.snake(f"{block}.snake1", width)
            self.layer(f"{block}.conv1", 2 * width, width, 2 * stride)
        self.snake("acoustic_encoder.snake1", ENCODER << 5)
        self.layer("acoustic_encoder.conv2", ACOUSTIC, ENCODER << 5, 3)

    def acoustic_decoder(self):
        self.layer("acoustic_decoder.conv1", DECODER, ACOUSTIC, 7)
        for depth, stride in enumerate(STRIDES):
            block, width = f"acoustic_decoder.block.{depth}", DECODER >> depth
            self.snake(f"{block}.snake1", width)
            spread = 0.85 / np.sqrt(2 * width)
            self.made[f"{block}.conv_t1.weight"] = self.random.normal(
                0, spread, (width, width // 2, 2 * stride)
            )
            self.made[f"{block}.conv_t1.bias"] = self.random.normal(0, 0.02, width // 2)
            self.units(block, width // 2)
        self.snake("acoustic_decoder.snake1", DECODER >> 5)
        self.layer("acoustic_decoder.conv2", 1, DECODER >> 5, 7, gain=RMS)
        last = self.made["acoustic_decoder.conv2.weight"]
        last -= last.mean(axis=2, keepdims=True)  # no offset in the sound

    def hubert(self):
        for depth, kernel in enumerate(KERNELS):
            name = f"semantic_model.feature_extractor.conv_layers.{depth}.conv"
            self.layer(name, FEATURES, FEATURES if depth else 1, kernel, bias=False, gain=1.5)
        self.norm("semantic_model.feature_extractor.conv_layers.0.layer_norm", FEATURES)
        self.norm("semantic_model.feature_projection.layer_norm", FEATURES)
        self.layer("semantic_model.feature_projection.projection", SEMANTIC, FEATURES)
        conv = "semantic_model.encoder.pos_conv_embed.conv"
        self.made[f"{conv}.bias"] = self.random.normal(0, 0.02, SEMANTIC)
        self.made[f"{conv}.parametrizations.weight.original0"] = self.random.uniform(0.3, 0.7, (1, 1, 128))
        self.made[f"{conv}.parametrizations.weight.original1"] = self.random.normal(0, 1, (SEMANTIC, 2, 128))
        self.norm("semantic_model.encoder.layer_norm", SEMANTIC)
        for layer in (f"semantic_model.encoder.layers.{depth}" for depth in range(2)):
            for projection in ("q", "k", "v", "out"):
                self.layer(f"{layer}.attention.{projection}_proj", SEMANTIC, SEMANTIC)
            self.layer(f"{layer}.feed_forward.intermediate_dense", INNER, SEMANTIC)
            self.layer(f"{layer}.feed_forward.output_dense", SEMANTIC, INNER)
            self.norm(f"{layer}.layer_norm", SEMANTIC)
            self.norm(f"{layer}.final_layer_norm", SEMANTIC)

    def semantic_convolutions(self):
        for half, first in (("encoder_semantic", ["conv"]), ("decoder_semantic", ["conv1", "conv2"])):
            for name in first:
                self.layer(f"{half}.{name}", SEMANTIC, SEMANTIC, 3, bias=False)
            for block in (f"{half}.conv_blocks.{number}" for number in range(2)):
                for unit in (f"{block}.res_units.{number}" for number in range(2)):
                    self.layer(f"{unit}.conv1", SEMANTIC, SEMANTIC, 3, bias=False)
                    self.layer(f"{unit}.conv2", SEMANTIC, SEMANTIC, 1, bias=False, gain=0.3)
                self.layer(f"{block}.conv", SEMANTIC, SEMANTIC, 3)
