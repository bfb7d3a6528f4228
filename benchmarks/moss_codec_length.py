"""CPU time and peak memory of the MOSS codecs for 1 and 10 minutes, on tiny weights with the real windows.

python benchmarks/moss_codec_length.py
"""

import runpy
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from voicebooth.codecs.moss.codec import MossCodec

# isort: split
# After voicebooth, which loads a faster BLAS on Linux.
import mlx.core as mx

TINY_CODEC = Path(__file__).parents[1] / "tests" / "support" / "tiny_moss_codec.py"
Given = TypeVar("Given")
Made = TypeVar("Made")


def measure(label: str, work: Callable[[Given], Made], given: Given) -> Made:
    mx.reset_peak_memory()
    start = time.process_time()
    made = work(given)
    print(f"{label} {time.process_time() - start:6.1f} s {mx.get_peak_memory() / 1e6:6.1f} MB", flush=True)
    return made


def main() -> None:
    build = runpy.run_path(str(TINY_CODEC))["build"]
    for version in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            codec = MossCodec(build(folder, version))
            for minutes in (1, 10):
                codes = np.random.default_rng(0).integers(0, 1024, (minutes * 750, 16), dtype=np.int32)
                samples = measure(f"v{version} {minutes:2} min decode", codec.decode, codes)
                measure(f"v{version} {minutes:2} min encode", codec.encode, samples)


if __name__ == "__main__":
    main()
