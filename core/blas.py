"""Give MLX a fast BLAS on Linux: its CPU wheel bundles the reference one, which is 60 times slower."""

import ctypes
import sys
from array import array
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

SYSTEM_LIBRARY = "libopenblas.so.0"
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
CHECK_SIZE = 128  # past the size at which OpenBLAS leaves its kernels for small matrices


def preload_openblas() -> str | None:
    """Works only before `mlx.core` is first imported. Returns the library chosen, if any."""
    if sys.platform != "linux":
        return None
    for library in _candidates():
        if multiplies_correctly(library):
            ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
            return library
    return None


def multiplies_correctly(library: str) -> bool:
    """Old builds miscompute on some processors. The library is opened privately, so MLX cannot see it yet."""
    try:
        sgemm = ctypes.CDLL(library).cblas_sgemm
    except (OSError, AttributeError):
        return False
    size = CHECK_SIZE
    counted = array("f", range(size * size))
    mirror, product = (array("f", [0]) * len(counted) for _ in range(2))
    mirror[size - 1 : -1 : size - 1] = array("f", [1]) * size
    left, right, result = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in (counted, mirror, product))
    layout = ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size, size, size
    sgemm(*layout, ctypes.c_float(1), left, size, right, size, ctypes.c_float(0), result, size)
    rows = (slice(start, start + size) for start in range(0, len(counted), size))
    return all(product[row] == counted[row][::-1] for row in rows)


def _candidates() -> Iterator[str]:
    """The system's build first: the wheel is held at an old version, the last whose symbols MLX can find."""
    yield SYSTEM_LIBRARY
    wheel = find_spec("scipy_openblas32")
    if wheel and wheel.origin:
        yield from map(str, Path(wheel.origin).parent.glob("lib/libopenblas*.so"))
