import voicebooth  # noqa: F401  (loads OpenBLAS, which must come before any test imports MLX)
