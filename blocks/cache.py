"""Keys and values of the positions that a causal network has already seen."""

from collections.abc import Sequence

import mlx.core as mx
import numpy as np

SPARE = 128  # positions allocated ahead in a running batch


class KVCache:
    """All layers of one batch. Rows are padded on the left, so that they all write at the same place.

    With no `spare`, arrays are replaced and never written to, so a `fork` can share them.
    """

    def __init__(self, rows: int = 1, spare: int = 0) -> None:
        self.spare = spare
        self.end = 0  # positions filled, padding included
        self.pads = [0] * rows
        self.arrays: list[mx.array] = []  # keys, then values, of each layer: [rows, heads, room, head width]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    def advance(self, count: int) -> tuple[int | mx.array, mx.array | str | None]:
        """Start a pass over `count` new positions. Returns each row's first position and the mask."""
        start, self.end = self.end, self.end + count
        offset = mx.array([start - pad for pad in self.pads]) if len(self.pads) > 1 else start - self.pads[0]
        if not any(self.pads):
            return offset, "causal" if count > 1 else None
        assert count == 1, "a padded batch moves one position at a time"
        return offset, mx.arange(self.end) >= mx.array(self.pads).reshape(-1, 1, 1, 1)

    def append(self, layer: int, keys: mx.array, values: mx.array) -> tuple[mx.array, mx.array]:
        """Store one layer's share of the pass. Returns its keys and values so far."""
        return self._write(2 * layer, keys), self._write(2 * layer + 1, values)

    def fork(self) -> "KVCache":
        assert not self.spare
        fork = KVCache()
        fork.end, fork.pads, fork.arrays = self.end, list(self.pads), list(self.arrays)
        return fork

    def keep(self, rows: Sequence[int]) -> None:
        """Drop the other rows, and the padding that only they needed."""
        unused, index = min(self.pads[row] for row in rows), mx.array(rows)
        self.arrays = [mx.take(array[:, :, unused:], index, axis=0) for array in self.arrays]
        self.pads = [self.pads[row] - unused for row in rows]
        self.end -= unused

    @staticmethod
    def merge(caches: Sequence["KVCache"]) -> "KVCache":
        """One running batch with the rows of all these, in order."""
        merged = KVCache(spare=SPARE)
        merged.end = end = max(cache.end for cache in caches)
        merged.pads = [pad + end - cache.end for cache in caches for pad in cache.pads]
        for index, like in enumerate(caches[0].arrays):
            array, row = (
                mx.zeros((len(merged.pads), like.shape[1], end + SPARE, like.shape[3]), like.dtype),
                0,
            )
            for cache in caches:
                part = cache.arrays[index][:, :, : cache.end]
                array[row : row + len(part), :, end - cache.end : end] = part
                row += len(part)
            merged.arrays.append(array)
        return merged

    def _write(self, index: int, new: mx.array) -> mx.array:
        rows, heads, count, width = new.shape
        start = self.end - count
        if index == len(self.arrays):
            self.arrays.append(new[:, :, :0])
        if self.arrays[index].shape[2] >= self.end:
            self.arrays[index][:, :, start : self.end] = new
        else:
            parts = [
                self.arrays[index][:, :, :start],
                new,
                mx.zeros((rows, heads, self.spare, width), new.dtype),
            ]
            self.arrays[index] = mx.concatenate([part for part in parts if part.size], axis=2)
        return self.arrays[index][:, :, : self.end]


class PrefixStore:
    """The caches of recently used prompt openings, within a budget of bytes.

    The key is the opening's whole rows, codes included: token ids alone look the same for every voice.
    """

    def __init__(self, budget: int = 512 << 20) -> None:
        self.budget = budget
        self._caches: dict[tuple[tuple[int, ...], bytes], KVCache] = {}  # least recently used first

    def find(self, opening: np.ndarray) -> KVCache | None:
        cache = self._caches.pop((opening.shape, opening.tobytes()), None)
        if cache:
            self.add(opening, cache)
        return cache

    def add(self, opening: np.ndarray, cache: KVCache) -> None:
        if cache.nbytes <= self.budget:
            self._caches[opening.shape, opening.tobytes()] = cache.fork()
        while sum(kept.nbytes for kept in self._caches.values()) > self.budget:
            del self._caches[next(iter(self._caches))]
