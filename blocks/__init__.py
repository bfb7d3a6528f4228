import os

# MLX's CUDA build would raise an error after a few hundred distinct shapes, and every line has new ones.
os.environ.setdefault("MLX_ENABLE_CACHE_THRASHING_CHECK", "0")
