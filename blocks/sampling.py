"""The one sampler: repetition penalty, temperature, top-k, then top-p on the survivors."""

from dataclasses import dataclass

import mlx.core as mx

GREEDY_BELOW = 1e-5


@dataclass(frozen=True)
class Sampler:
    """Works on logits [..., ids], so on all rows and codebooks at once, and never waits for the device.

    Ban an id by giving it a logit of minus infinity. `seen` is a mask that broadcasts against the logits;
    the penalty applies whenever it is given, under argmax too.
    """

    temperature: float = 1.0
    top_k: int | None = None  # ties with the k-th are kept; None or below 1: off
    top_p: float = 1.0  # the entry that crosses it is kept
    penalty: float = 1.0

    @property
    def greedy(self) -> bool:
        return self.temperature <= GREEDY_BELOW or self.top_k == 1

    def draw(self, logits: mx.array, chance: mx.array, seen: mx.array | None = None) -> mx.array:
        """An int32 id for each of the uniform numbers `chance` [...], which alone carry the randomness."""
        logits = self._penalised(logits, seen)
        if self.greedy:
            return mx.argmax(logits, axis=-1).astype(mx.int32)
        order, weights = self._ranked(logits)
        reached = mx.cumsum(weights, axis=-1, inclusive=False) <= chance[..., None] * weights.sum(-1, True)
        rank = (reached & (weights > 0))[..., 1:].sum(-1, keepdims=True)
        return mx.take_along_axis(order, rank, axis=-1).squeeze(-1).astype(mx.int32)

    def distribution(self, logits: mx.array, seen: mx.array | None = None) -> mx.array:
        """The probabilities with which `draw` picks each id, at a temperature above 0."""
        order, weights = self._ranked(self._penalised(logits, seen))
        return mx.put_along_axis(mx.zeros_like(weights), order, weights / weights.sum(-1, True), axis=-1)

    def _penalised(self, logits: mx.array, seen: mx.array | None) -> mx.array:
        logits = logits.astype(mx.float32)
        if seen is None or self.penalty == 1:
            return logits
        return mx.where(seen, mx.where(logits > 0, logits / self.penalty, logits * self.penalty), logits)

    def _ranked(self, logits: mx.array) -> tuple[mx.array, mx.array]:
        """Ids from the likeliest down, and their weights: 0 for those filtered out."""
        order = mx.argsort(-logits, axis=-1)
        ranked = mx.take_along_axis(logits, order, axis=-1) / self.temperature
        if self.top_k and 0 < self.top_k < ranked.shape[-1]:
            ranked = mx.where(ranked < ranked[..., self.top_k - 1 : self.top_k], -mx.inf, ranked)
        weights = mx.softmax(ranked, axis=-1)
        if self.top_p < 1:
            weights = weights * (mx.cumsum(weights, axis=-1, inclusive=False) <= self.top_p)
        return order, weights
