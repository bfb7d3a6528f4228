"""Linear layers and embedding tables, treated alike whether or not they are quantised."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import mlx.core as mx
from mlx import nn

Layer = Any  # nn.Linear, nn.Embedding or a quantised one: the checkpoint decides


class Fusing(nn.Module):
    """A module that is loaded under the publisher's names and then rearranges its weights for speed."""

    def fuse(self) -> None:
        """Called once by `load_weights`, before anything is read. Delete the parts that are replaced."""
        raise NotImplementedError


def stack(layers: Sequence[Layer]) -> Layer:
    """One layer with the output rows of all these, in order. They are all linear or all tables."""
    if len({(layer.weight.shape[1], layer.get("scales", layer.weight).shape[1]) for layer in layers}) > 1:
        layers = [_dequantised(layer) for layer in layers]  # a conversion with mixed bits
    stacked = copy.copy(layers[0])
    stacked.update({name: mx.concatenate([layer[name] for layer in layers]) for name in stacked.parameters()})
    return stacked


def select_rows(layer: Layer, rows: slice | mx.array) -> Layer:
    """A layer with only these output rows."""
    selected = copy.copy(layer)
    selected.update({name: layer[name][rows] for name in layer.parameters()})
    return selected


def streamlined(layer: Layer) -> Layer:
    """A linear layer that issues as few operations as it can. It can no longer be stacked."""
    return _Transposed(layer) if isinstance(layer, nn.Linear) else layer


class _Transposed(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight.T, layer.get("bias")

    def __call__(self, x: mx.array) -> mx.array:
        # `addmm` would miss CUDA's kernel for a single row.
        return x @ self.weight if self.bias is None else x @ self.weight + self.bias


def compiled(function: Callable[..., Any], shapeless: bool = True) -> Callable[..., Any]:
    """With its element-wise steps fused, on a GPU. A CPU would spend seconds in a C++ compiler."""
    return mx.compile(function, shapeless=shapeless) if mx.default_device() == mx.gpu else function


def weight_normed(tensors: dict[str, mx.array], path: str, axes: tuple[int, int]) -> mx.array:
    """Removes PyTorch's two weight-norm tensors and returns the weight, in float32."""
    gain, way = (
        tensors.pop(f"{path}.parametrizations.weight.original{n}").astype(mx.float32) for n in (0, 1)
    )
    return gain * way / mx.sqrt(mx.square(way).sum(axes, keepdims=True))


def summed_rows(table: Layer, codes: mx.array, entries: int) -> mx.array:
    """[frames, codebooks] to [frames, width], from a table that has `entries` rows for each codebook."""
    rows = table(codes + mx.arange(0, codes.shape[1] * entries, entries))
    return rows.astype(mx.float32).sum(axis=1).astype(rows.dtype)


def quantised_shell(layer: nn.Linear | nn.Embedding, weight: mx.array, scales: mx.array) -> Layer:
    """The layer quantised as these stored tensors imply, or unchanged if they fit no known format."""
    width = layer.weight.shape[1]
    bits, group_size = weight.shape[-1] * 32 / width, width / scales.shape[-1]
    if bits not in (2, 3, 4, 5, 6, 8) or group_size not in (32, 64, 128):
        return layer
    return layer.to_quantized(int(group_size), int(bits))


def _dequantised(layer: Layer) -> Layer:
    if "scales" not in layer:
        return layer
    plain = nn.Linear(1, 1, "bias" in layer) if isinstance(layer, nn.QuantizedLinear) else nn.Embedding(1, 1)
    plain.update({name: layer[name] for name in plain.parameters()})
    plain.weight = mx.dequantize(layer.weight, layer.scales, layer.biases, layer.group_size, layer.bits)
    return plain
