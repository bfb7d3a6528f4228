"""A speech studio on MLX."""

from .core.blas import preload_openblas

preload_openblas()
