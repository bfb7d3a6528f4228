import mlx.core as mx
import numpy as np
import pytest

from support.sampling import distribution
from voicebooth.blocks.sampling import Sampler

LOGITS = mx.log(mx.array([0.1, 0.4, 0.2, 0.3]))
ALMOST_ONE = np.nextafter(np.float32(1), np.float32(0))


def shares(sampler, logits, seen=None, draws=1000):
    """How often each id is drawn when the chances are spread evenly."""
    chance = (mx.arange(draws) + 0.5) / draws
    drawn = sampler.draw(mx.broadcast_to(logits, (draws, logits.size)), chance, seen)
    return np.bincount(np.array(drawn), minlength=logits.size) / draws


def plain_distribution(logits, seen, sampler):
    logits = np.where(seen, np.where(logits > 0, logits / sampler.penalty, logits * sampler.penalty), logits)
    weights, ranked = np.zeros(len(logits)), np.argsort(-logits)[: sampler.top_k or None]
    weights[ranked] = np.exp(logits[ranked] / sampler.temperature)
    crossing = np.searchsorted(np.cumsum(weights[ranked]) / weights.sum(), sampler.top_p, side="right")
    weights[ranked[crossing + 1 :]] = 0
    return weights / weights.sum()


@pytest.mark.parametrize(
    ("sampler", "weights"),
    [
        (Sampler(), [1, 4, 2, 3]),
        (Sampler(temperature=0.5), [1, 16, 4, 9]),
        (Sampler(top_k=2), [0, 4, 0, 3]),
        (Sampler(top_k=0), [1, 4, 2, 3]),
        (Sampler(top_k=99), [1, 4, 2, 3]),
        (Sampler(top_p=0.75), [0, 4, 2, 3]),  # the entry that crosses top-p is kept
        (Sampler(top_p=1e-9), [0, 1, 0, 0]),
        (Sampler(top_k=3, top_p=0.75), [0, 4, 0, 3]),  # top-p counts the survivors of top-k
        (Sampler(temperature=0.5, top_p=0.75), [0, 16, 0, 9]),  # and comes after the temperature
        (Sampler(temperature=0), [0, 1, 0, 0]),
        (Sampler(top_k=1), [0, 1, 0, 0]),
    ],
)
def test_ids_are_drawn_in_the_right_shares(sampler, weights):
    np.testing.assert_allclose(shares(sampler, LOGITS), np.divide(weights, sum(weights)), atol=2e-3)


def test_ties_with_the_last_of_top_k_are_kept():
    logits = mx.log(mx.array([2.0, 1, 4, 2, 2], mx.bfloat16))
    np.testing.assert_allclose(shares(Sampler(top_k=2), logits), [0.2, 0, 0.4, 0.2, 0.2], atol=3e-3)


@pytest.mark.parametrize("seed", range(12))
def test_random_settings_match_a_plain_reckoning(seed):
    rng = np.random.default_rng(seed)
    sampler = Sampler(
        rng.uniform(0.3, 2), int(rng.choice([0, 5, 50])), rng.uniform(0.3, 1), rng.uniform(0.8, 2)
    )
    logits, seen = rng.normal(0, 2, 200).astype(np.float32), rng.random(200) < 0.3
    wanted = plain_distribution(logits.astype(float), seen, sampler)
    np.testing.assert_allclose(distribution(sampler, mx.array(logits), mx.array(seen)), wanted, atol=1e-5)
    np.testing.assert_allclose(shares(sampler, mx.array(logits), mx.array(seen)), wanted, atol=2e-3)


@pytest.mark.parametrize("logits", [[3.0, 2.0], [-2.0, -3.0]])
def test_the_penalty_lowers_seen_ids_of_either_sign_under_argmax_too(logits):
    sampler, chance = Sampler(temperature=0, penalty=2), mx.array(0.5)
    assert sampler.draw(mx.array(logits), chance).item() == 0
    assert sampler.draw(mx.array(logits), chance, mx.array([True, False])).item() == 1


@pytest.mark.parametrize("temperature", [0, 2e-5, 1, 1e30])
@pytest.mark.parametrize("top_k", [0, 50])
@pytest.mark.parametrize("chance", [0, ALMOST_ONE])
def test_a_banned_id_is_never_drawn(temperature, top_k, chance):
    logits = np.random.default_rng(0).normal(0, 5, (64, 100)).astype(np.float32)
    logits[:, np.arange(100) % 3 != 1] = -np.inf
    drawn = Sampler(temperature, top_k).draw(mx.array(logits), mx.full(64, float(chance)))
    assert np.all(np.array(drawn) % 3 == 1)


def test_rows_and_codebooks_are_drawn_as_if_alone():
    rng, sampler = np.random.default_rng(0), Sampler(0.8, 30, 0.8)
    logits, chance = mx.array(rng.normal(size=(3, 8, 1026))), mx.array(rng.random((3, 8), np.float32))
    together = sampler.draw(logits, chance)
    alone = [[sampler.draw(logits[row, k], chance[row, k]).item() for k in range(8)] for row in range(3)]
    assert together.dtype == mx.int32 and together.tolist() == alone
