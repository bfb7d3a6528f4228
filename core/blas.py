"""Give MLX a fast BLAS on Linux: its CPU wheel bundles the reference one, which is 60 times slower."""

import ctypes
import sys
from importlib.util import find_spec
from pathlib import Path


def preload_openblas() -> None:
    """Works only before `mlx.core` is first imported."""
    wheel = find_spec("scipy_openblas32") if sys.platform == "linux" else None
    if wheel and wheel.origin:
        ctypes.CDLL(str(next(Path(wheel.origin).parent.glob("lib/libopenblas*.so"))), ctypes.RTLD_GLOBAL)
