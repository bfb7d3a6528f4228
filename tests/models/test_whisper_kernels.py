"""What a CPU hands to NumPy gives the same as the plain MLX that a GPU runs."""

import mlx.core as mx
import numpy as np
import pytest
from mlx.utils import tree_map

from voicebooth.models.whisper import kernels

WIDTH = 64
STEPS = {
    "linear": lambda: kernels.Linear(WIDTH, 96),
    "norm": lambda: kernels.LayerNorm(WIDTH),
    "attention": lambda: kernels.WhisperAttention(WIDTH, 4),
}


@pytest.fixture(autouse=True)
def on_the_cpu():
    with mx.stream(mx.cpu):
        mx.random.seed(0)
        yield


def assert_paths_agree(monkeypatch, compute):
    ours = np.array(compute())
    monkeypatch.setattr(kernels, "suits_numpy", lambda x: False)
    plain = np.array(compute())
    assert ours.dtype == plain.dtype
    np.testing.assert_allclose(ours, plain, atol=2e-5 * np.abs(plain).max())


@pytest.mark.parametrize("rows", [1, 7, kernels.FEW_QUERIES + 1])
@pytest.mark.parametrize("name", STEPS)
def test_layers(monkeypatch, name, rows):
    layer = STEPS[name]()
    layer.update(tree_map(lambda tensor: mx.random.normal(tensor.shape, scale=0.2), layer.parameters()))
    x = mx.random.normal((1, rows, WIDTH), loc=1)
    assert_paths_agree(monkeypatch, lambda: layer(x))


@pytest.mark.parametrize("rows", [1, 7])
@pytest.mark.parametrize("sharpness", [1, 60])
def test_attention_to_a_long_memory_leaves_no_subnormals(monkeypatch, rows, sharpness):
    queries = mx.random.normal((1, 4, rows, 16), scale=sharpness)
    memory = tuple(mx.random.normal((2, 1, 4, 300, 16)))
    with np.errstate(under="raise"):
        assert_paths_agree(monkeypatch, lambda: STEPS["attention"]().mix(queries, memory, False))


def test_gelu_leaves_no_subnormals(monkeypatch):
    with np.errstate(under="raise"):
        assert_paths_agree(monkeypatch, lambda: kernels.gelu(mx.linspace(-30, 3, 2 * kernels.BLOCK + 5)))
