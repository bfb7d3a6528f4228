import os

# MLX's CUDA build would raise an error after a few hundred distinct shapes, and every line has new ones.
os.environ.setdefault("MLX_ENABLE_CACHE_THRASHING_CHECK", "0")
# From the M5 on, and on CUDA, float32 products would keep 10 bits, and the codecs would choose other codes.
os.environ.setdefault("MLX_ENABLE_TF32", "0")
