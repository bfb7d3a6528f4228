"""The residual quantiser, always in float32. Despite its published name, it is a table look-up."""

import mlx.core as mx

from ...blocks.checkpoint import Tensors
from ...blocks.layers import weight_normed


class Quantizer:
    def __init__(self, levels: int, tensors: Tensors) -> None:
        """`tensors` has the published names, without `quantizer.` in front."""
        mx.eval(tensors)
        names = [f"quantizers.{level}" for level in range(levels)]
        self._input, self._input_bias = _affine(tensors, "input_proj")
        self._down = [_affine(tensors, f"{name}.in_proj") for name in names]
        self._up = [_affine(tensors, f"{name}.out_proj") for name in names]
        self.codebooks = mx.stack([tensors[f"{name}.codebook.weight"] for name in names]).astype(mx.float32)
        lengths = mx.linalg.norm(self.codebooks, axis=2, keepdims=True)
        self._directions = self.codebooks / mx.maximum(lengths, 1e-12)
        output, output_bias = _affine(tensors, "output_proj")
        self._to_latent = mx.concatenate([matrix for matrix, _ in self._up]) @ output
        # Row n - 1 serves n levels: a level that is not used adds nothing, not even its bias.
        self._latent_bias = mx.stack([bias for _, bias in self._up]).cumsum(0) @ output + output_bias

    def encode(self, latent: mx.array, levels: int) -> mx.array:
        """[frames, width] to [frames, levels]."""
        rest = mx.addmm(self._input_bias, latent, self._input)
        codes = []
        for level in range(levels):
            (down, down_bias), (up, up_bias) = self._down[level], self._up[level]
            codes.append((mx.addmm(down_bias, rest, down) @ self._directions[level].T).argmax(-1))
            rest = rest - mx.addmm(up_bias, self.codebooks[level, codes[-1]], up)
        return mx.stack(codes, axis=1)

    def decode(self, codes: mx.array) -> mx.array:
        levels = codes.shape[1]
        rows = self.codebooks[mx.arange(levels), codes].flatten(1)
        return mx.addmm(self._latent_bias[levels - 1], rows, self._to_latent[: rows.shape[1]])


def _affine(tensors: Tensors, name: str) -> tuple[mx.array, mx.array]:
    """The matrix [in, out] and the bias. The 8-bit conversion has the weight norm folded already."""
    folded = tensors.get(f"{name}.weight")
    matrix = weight_normed(tensors, name, (1, 2)) if folded is None else folded
    return matrix.astype(mx.float32).flatten(1).T, tensors[f"{name}.bias"].astype(mx.float32)
