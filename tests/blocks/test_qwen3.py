from dataclasses import replace

import mlx.core as mx
import numpy as np
import pytest

from support import tiny_parts
from voicebooth.blocks.cache import SPARE, KVCache
from voicebooth.blocks.checkpoint import load_weights
from voicebooth.blocks.qwen3 import Qwen3, Qwen3Config

SETTINGS = tiny_parts.qwen3_config(0, num_attention_heads=4, num_key_value_heads=2)
CONFIG = Qwen3Config.from_dict(SETTINGS)
TENSORS = tiny_parts.qwen3_tensors(np.random.default_rng(0), SETTINGS)


def network(config=CONFIG, precision="float32"):
    return load_weights(Qwen3(config), tiny_parts.as_mlx(TENSORS, mx.float32), precision)


def inputs(length, seed=0):
    return mx.array(tiny_parts.matrix(np.random.default_rng(seed), length, 64, 1.0))[None]


def assert_close(actual, expected):
    np.testing.assert_allclose(np.array(actual), np.array(expected), atol=1e-4)


@pytest.mark.parametrize(
    ("keys", "theta"),
    [({"rope_parameters": {"rope_theta": 5}}, 5), ({"rope_parameters": None, "rope_theta": 7}, 7)]
    + [({"rope_parameters": None}, 1e6)],
)
def test_rope_base_is_found_wherever_it_is_published(keys, theta):
    assert Qwen3Config.from_dict(SETTINGS | keys).rope_theta == theta


@pytest.mark.parametrize("spare", [0, 2])
def test_a_cache_gives_the_same_as_one_pass(spare):
    net, x, cache = network(), inputs(12), KVCache(spare=spare)
    parts = [net(part, cache) for part in mx.split(x, [4, 7, 8, 9, 10, 11], axis=1)]
    assert_close(mx.concatenate(parts, axis=1), net(x, KVCache()))


def test_rows_of_unequal_length_join_grow_and_leave():
    net, starts, steps = network(), (9, 2, 5), SPARE + 3
    lines = [inputs(start + steps, seed=start) for start in starts]
    caches = [KVCache() for _ in starts]
    for line, start, cache in zip(lines, starts, caches, strict=True):
        net(line[:, :start], cache)
    batch, rows = KVCache.merge(caches), [0, 1, 2]
    for step in range(steps):
        if step == 3:
            batch.keep(rows := [2, 1])
        last = net(mx.stack([lines[row][:, starts[row] + step] for row in rows]), batch)
        mx.eval(last)
    assert batch.pads == [0, 3]
    assert_close(last[:, 0], mx.concatenate([net(lines[row], KVCache())[:, -1] for row in rows]))


def test_a_fork_leaves_its_origin_alone():
    net, x, origin = network(), inputs(8), KVCache()
    net(x[:, :5], origin)
    net(inputs(3, seed=1), origin.fork())
    assert_close(net(x[:, 5:], origin.fork()), net(x, KVCache())[:, 5:])


def test_padding_and_wanted_rows_do_not_change_a_bidirectional_pass():
    net, long, short = network(), inputs(9), inputs(5, seed=1)
    batch = mx.concatenate([long, mx.pad(short, [(0, 0), (0, 4), (0, 0)], constant_values=3)])
    both = net.bidirectional(batch, mx.arange(9) < mx.array([[9], [5]]), mx.array([[7, 8], [0, 4]]))
    assert_close(both[0], net.bidirectional(long)[0, 7:])
    assert_close(both[1], net.bidirectional(short)[0, ::4])


def test_without_rope_order_does_not_matter():
    net, x = network(replace(CONFIG, rope_theta=None)), inputs(6)
    assert_close(net.bidirectional(x[:, ::-1])[:, ::-1], net.bidirectional(x))


@pytest.mark.parametrize(
    ("precision", "error"), [("bfloat16", 0.03), ("8bit", 0.04), ("6bit", 0.1), ("4bit", 0.35)]
)
def test_lower_precisions_stay_in_bfloat16_and_near_float32(precision, error):
    x, cache = inputs(6), KVCache()
    result = network(precision=precision)(x.astype(mx.bfloat16), cache)
    assert {array.dtype for array in (result, *cache.arrays)} == {mx.bfloat16}
    assert mx.abs(result - network()(x, KVCache())).mean().item() < error
