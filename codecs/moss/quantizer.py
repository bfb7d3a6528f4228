"""The residual quantiser, always in float32. Despite its published name, it is a table look-up."""

from collections.abc import Mapping

import mlx.core as mx


class Quantizer:
    def __init__(self, levels: int, tensors: Mapping[str, mx.array]) -> None:
        """`tensors` has the published names, without `quantizer.` in front."""
        names = [f"quantizers.{level}" for level in range(levels)]
        self._input, self._input_bias = _affine(tensors, "input_proj")
        self._down = [_affine(tensors, f"{name}.in_proj") for name in names]
        self._up = [_affine(tensors, f"{name}.out_proj") for name in names]
        self.codebooks = mx.stack([tensors[f"{name}.codebook.weight"] for name in names]).astype(mx.float32)
        self._directions = self.codebooks / mx.maximum(_lengths(self.codebooks), 1e-12)
        output, output_bias = _affine(tensors, "output_proj")
        self._to_latent = mx.concatenate([matrix for matrix, _ in self._up]) @ output
        # Row n - 1 serves n levels: a level that is not used adds nothing, not even its bias.
        self._latent_bias = mx.stack([bias for _, bias in self._up]).cumsum(0) @ output + output_bias

    def encode(self, latent: mx.array, levels: int) -> mx.array:
        """[frames, width] to [frames, levels]."""
        rest = mx.addmm(self._input_bias, latent, self._input)
        codes = []
        for level, ((down, down_bias), (up, up_bias)) in enumerate(
            zip(self._down[:levels], self._up, strict=False)
        ):
            codes.append((mx.addmm(down_bias, rest, down) @ self._directions[level].T).argmax(-1))
            rest = rest - mx.addmm(up_bias, self.codebooks[level, codes[-1]], up)
        return mx.stack(codes, axis=1)

    def decode(self, codes: mx.array) -> mx.array:
        levels = codes.shape[1]
        rows = self.codebooks[mx.arange(levels), codes].flatten(1)
        return mx.addmm(self._latent_bias[levels - 1], rows, self._to_latent[: rows.shape[1]])


def _affine(tensors: Mapping[str, mx.array], name: str) -> tuple[mx.array, mx.array]:
    """The matrix [in, out] and the bias. The 8-bit conversion has the weight norm folded already."""
    if f"{name}.weight" in tensors:
        matrix = tensors[f"{name}.weight"].astype(mx.float32).flatten(1)
    else:
        gain, direction = (
            tensors[f"{name}.parametrizations.weight.original{part}"].astype(mx.float32).flatten(1)
            for part in (0, 1)
        )
        matrix = gain * direction / _lengths(direction)
    return matrix.T, tensors[f"{name}.bias"].astype(mx.float32)


def _lengths(rows: mx.array) -> mx.array:
    return mx.sqrt(mx.square(rows).sum(-1, keepdims=True))
