"""The delay pattern: codebook k of a frame stands k rows after its codebook 0."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.speech import Codes


def delay(codes: Codes, before: int, after: int) -> Codes:
    """[frames, codebooks] to [frames + codebooks - 1, codebooks], with these fills around each column."""
    frames, codebooks = codes.shape
    rows = np.full((frames + codebooks - 1, codebooks), after, np.int32)
    for k in range(codebooks):
        rows[:k, k] = before
        rows[k : k + frames, k] = codes[:, k]
    return rows


def undelay(rows: ArrayLike) -> Codes:
    """The frames that these rows complete: none while there are fewer rows than codebooks."""
    rows = np.asarray(rows, np.int32)
    columns = np.arange(rows.shape[1])
    return rows[np.arange(len(rows) - len(columns) + 1)[:, None] + columns, columns]
