"""What this machine can run, found out without importing MLX."""

import math
import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import psutil

from .errors import Refused
from .spec import ModelSpec, Precision

# macOS lets the GPU use about this much of the memory, and the rest of the machine needs the remainder.
COMFORTABLE_SHARE = 0.7
UTMOST_SHARE = 0.9
_QUANTISED: tuple[Precision, ...] = ("8bit", "6bit", "4bit")


@cache
def has_gpu() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    return any(next(iter(distributions(name=f"mlx-cuda-{major}")), None) for major in (12, 13))


def memory() -> int:
    return psutil.virtual_memory().total


def full_precision() -> Precision:
    """A CPU has no fast bfloat16 product."""
    return "bfloat16" if has_gpu() else "float32"


def best_precision(spec: ModelSpec) -> Precision | None:
    """The most faithful precision that fits, comfortably if any does."""
    for share in (COMFORTABLE_SHARE, UTMOST_SHARE):
        for precision in (full_precision(), "bfloat16", *_QUANTISED):
            if spec.memory_needed(precision) <= share * memory():
                return precision
    return None


def choose_precision(spec: ModelSpec, wanted: Precision | None, others: list[ModelSpec]) -> Precision:
    """Refuses what cannot fit, naming what would."""
    if not spec.weights:
        return "float32"
    best = best_precision(spec)
    precision = wanted or best or "4bit"
    if spec.memory_needed(precision) <= UTMOST_SHARE * memory():
        return precision
    fitting = ", ".join(other.name for other in others if best_precision(other))
    raise Refused(
        f"{spec.name} needs about {size_text(spec.memory_needed(precision))} of memory at {precision}, and "
        f"this machine has {size_text(memory())}. "
        + (f"It would fit at {best}." if best else f"These models would fit: {fitting}.")
    )


def sized_like(spec: ModelSpec, folder: Path) -> ModelSpec:
    """The spec with its memory scaled down for a smaller checkpoint than the publisher's."""
    stored = sum(file.stat().st_size for file in folder.rglob("*.safetensors") if file.is_file())
    share = min(1.0, stored / (2 * spec.weights)) if spec.weights else 1.0
    return replace(spec, weights=math.ceil(spec.weights * share), fixed_memory=int(spec.fixed_memory * share))


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
