import numpy as np
import pytest

from voicebooth.blocks.delay import delay, undelay


def test_each_codebook_stands_a_row_after_the_last():
    rows = delay(np.array([[1, 2, 3], [4, 5, 6]]), before=-1, after=-2)
    assert rows.tolist() == [[1, -1, -1], [4, 2, -1], [-2, 5, 3], [-2, -2, 6]]


@pytest.mark.parametrize("codebooks", [1, 8, 32])
@pytest.mark.parametrize("frames", [0, 1, 7, 40])
def test_every_opening_of_the_rows_gives_back_the_frames_it_completes(codebooks, frames):
    codes = np.random.default_rng(0).integers(0, 1024, (frames, codebooks), dtype=np.int32)
    rows = delay(codes, 1024, 1025)
    assert len(rows) == frames + codebooks - 1
    for count in range(len(rows) + 1):
        np.testing.assert_array_equal(undelay(rows[:count]), codes[: max(0, count - codebooks + 1)])
