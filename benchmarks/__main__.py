"""Time the product's decode paths beside mlx-audio's: `uv run python benchmarks`."""

import argparse
import gc
import json
import os
import platform
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from typing import Any

from voicebooth.core import hub, machine
from voicebooth.core.spec import PRECISIONS, ModelSpec, Precision

# On CUDA, room for the plans of every convolution: the peer would otherwise make them again in each run.
os.environ.setdefault("MLX_CUDA_CONV_CACHE_SIZE", "4096")

# isort: split
# After voicebooth, which loads a faster BLAS on Linux.
import mlx.core as mx
from checkpoints import Folders, random_checkpoints
from counters import count
from ours import Ours
from peer import Peer
from works import WORKS, Work

Row = dict[str, Any]


def main() -> None:
    models = list(dict.fromkeys(work.model for work in WORKS))
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="toy sizes, to check the benchmark on a CPU")
    parser.add_argument("--json", action="store_true", help="print a list of {work, ours_s, peer_s, ...}")
    parser.add_argument("--model", action="append", choices=models, help="only this one; may be repeated")
    parser.add_argument("--precision", choices=PRECISIONS, default=machine.full_precision())
    parser.add_argument(
        "--runs", type=int, choices=range(1, 100), default=3, metavar="N", help="after warm-up"
    )
    options = parser.parse_args()
    if not options.tiny and mx.default_device() != mx.gpu:
        parser.error("full-size models need a GPU; add --tiny")
    if not find_spec("mlx_audio"):
        note("mlx-audio is not installed, so only our side is timed. Run this through `uv run`.")
    note(f"{mx.device_info().get('device_name', platform.machine())}, {options.precision}")
    with redirect_stdout(sys.stderr):  # the peer prints
        rows = [row for model in options.model or models for row in compare(model, options)]
    print(json.dumps(rows, indent=1) if options.json else tables(rows))


def compare(model: str, options: argparse.Namespace) -> list[Row]:
    works = [work.shrunk() if options.tiny else work for work in WORKS if work.model == model]
    spec, precision = works[0].spec, options.precision
    if not options.tiny and not fits(spec, precision):
        note(f"{spec.name} is left out: it does not fit this machine at {precision}.")
        return []
    real = None if options.tiny else real_folders(spec)
    weights = "real" if real else "random"
    rows: list[Row] = [
        {"work": work.name, "ours_s": None, "peer_s": None, "weights": weights} for work in works
    ]
    with random_checkpoints(options.tiny) as checkpoints:
        folders = real or checkpoints[model]
        for load in (Ours, partial(Peer, tiny=options.tiny)) if find_spec("mlx_audio") else (Ours,):
            side, figures = load(spec, folders, precision), {}
            for row, work in zip(rows, works, strict=True):
                if isinstance(side, Peer) or not work.line_by_line:  # we make it just as the work before
                    figures = measure(side, work, options.runs, exact=not real)
                note(
                    f"{work.name}, {side.name}: {json.dumps(figures)}"
                )  # a run that is cut short loses nothing
                row |= {f"{side.name}_{key}": value for key, value in figures.items()}
            del side
            gc.collect()
            mx.clear_cache()
    return rows


def measure(side: Ours | Peer, work: Work, runs: int, exact: bool) -> Row:
    """Real weights may stop a line early, so times are scaled to the frames that were asked for."""
    figures, times = warm_up(side, work), []
    mx.reset_peak_memory()
    for _ in range(1 if work.line_by_line else runs):  # that one is 24 calls already
        start = time.perf_counter()
        sounds = [(time.perf_counter() - start, frames) for frames in side.speak(work)]
        share = sum(frames for _, frames in sounds) / sum(work.frames)
        if exact and share != 1:
            raise RuntimeError(f"{work.name}: {side.name} made {share:.0%} of the frames.")
        times.append(sounds[0][0] if work.first_sound and len(sounds) > 1 else sounds[-1][0] / share)
    spread = max(times) - min(times)
    return figures | {"s": statistics.median(times), "spread_s": spread, "peak_bytes": mx.get_peak_memory()}


def warm_up(side: Ours | Peer, work: Work) -> Row:
    """Returns the counts for a frame, unless they would repeat those of other work."""
    if isinstance(side, Peer) and work.line_by_line:
        side.warm_prompts(work)
        return {}
    if work.first_sound:
        list(side.speak(work))
        return {}
    made: list[int] = []
    counts = count(lambda: made.append(sum(side.speak(work))))
    return {f"{name}_per_frame": total / statistics.mean(made) for name, total in vars(counts).items()}


def real_folders(spec: ModelSpec) -> Folders | None:
    folder, codec = hub.locate(spec.checkpoint), hub.locate(spec.codec) if spec.codec else None
    return (folder, codec) if folder and (codec or not spec.codec) else None


def fits(spec: ModelSpec, precision: Precision) -> bool:
    """The peer holds the whole of a separate codec, in float32."""
    needed = spec.memory_needed(precision) + (spec.codec.size // 2 if spec.codec else 0)
    return needed <= machine.UTMOST_SHARE * machine.memory()


def tables(rows: list[Row]) -> str:
    lines = [
        "| Work | Weights | Ours, s | Peer, s | Faster by | Ours, GB | Peer, GB | Memory |",
        "|---" * 8 + "|",
    ]
    for row in rows:
        times = [f"{row[f'{side}_s']:.3f} ± {row[f'{side}_spread_s'] / 2:.3f}" for side in sides(row)]
        peaks = [f"{row[f'{side}_peak_bytes'] / 1e9:.2f}" for side in sides(row)]
        if row["peer_s"]:
            times.append(f"{row['peer_s'] / row['ours_s']:.2f} x")
            peaks.append(f"{row['ours_peak_bytes'] / row['peer_peak_bytes']:.2f} x")
        lines.append(cells(row["work"], row["weights"], *[*times, "", ""][:3], *[*peaks, "", ""][:3]))
    lines += ["", "| A frame, ours / peer | MB read | Operations | Waits |", "|---" * 4 + "|"]
    for row in filter(lambda row: all(f"{side}_waits_per_frame" in row for side in sides(row)), rows):
        columns = (
            " / ".join(f"{row[f'{side}_{name}_per_frame'] / unit:,.{digits}f}" for side in sides(row))
            for name, unit, digits in (("bytes_read", 1e6, 0), ("operations", 1, 0), ("waits", 1, 2))
        )
        lines.append(cells(row["work"], *columns))
    return "\n".join(lines)


def sides(row: Row) -> Iterator[str]:
    return (side for side in ("ours", "peer") if row[f"{side}_s"])


def cells(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
