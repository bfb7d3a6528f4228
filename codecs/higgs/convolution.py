"""Convolutions of [batch, steps, channels], which on CUDA are matrix products."""

import mlx.core as mx
from mlx import nn

# In exact float32, cuDNN plans every new length afresh, and for some it runs out of memory.
AS_PRODUCT = mx.cuda.is_available()


class Conv(nn.Conv1d):
    def __call__(self, x: mx.array) -> mx.array:
        return self.convolve(x) + self.bias if "bias" in self else self.convolve(x)

    def convolve(self, x: mx.array) -> mx.array:
        if not AS_PRODUCT:
            return mx.conv1d(x, self.weight, self.stride, self.padding)
        # Windows that are `ways` apart do not overlap, so they are the rows of a matrix without a copy.
        (batch, steps, width), taps, stride, pad = x.shape, self.weight.shape[1], self.stride, self.padding
        count, ways = (steps + 2 * pad - taps) // stride + 1, -(-taps // stride)
        x = mx.pad(x, [(0, 0), (pad, pad + -count % ways * stride), (0, 0)]) if taps > 1 else x
        strides = x.size // batch, stride * width, ways * stride * width, 1
        windows = mx.as_strided(x, (batch, ways, -(-count // ways), taps * width), strides)
        return (windows @ self.weight.flatten(1).T[None]).swapaxes(1, 2).flatten(1, 2)[:, :count]
