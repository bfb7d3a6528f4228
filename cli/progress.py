"""Progress on a terminal. A pipe or a log gets none."""

from collections.abc import Callable, Generator
from contextlib import contextmanager

from tqdm import tqdm

from ..core.jobs.records import Stage
from ..core.machine import size_text


@contextmanager
def progress_bar() -> Generator[Callable[[Stage | None, float], None]]:
    with tqdm(total=1, bar_format="{desc} {percentage:3.0f}% |{bar:20}|", leave=False, disable=None) as bar:

        def show(stage: Stage | None, share: float) -> None:
            label = stage.label if stage else "Speaking"
            if stage and stage.total:
                label, share = (
                    f"{label}, {size_text(stage.done)} of {size_text(stage.total)}",
                    stage.done / stage.total,
                )
            bar.n = min(share, 1)
            bar.set_description_str(label)

        yield show
