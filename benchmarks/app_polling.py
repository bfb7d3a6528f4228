"""What 30 open pages cost the studio: `python benchmarks/app_polling.py [--pages N]`.

The pages are real, in Chromium. They are timed idle, then each following a Piper narration of its own.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import psutil
from playwright.sync_api import sync_playwright

from support.browser import ARGUMENTS, Visitor
from support.server import serving
from support.soak import part, processor_seconds, report, short_job

SECONDS = 20
SETTLING_S = 8  # a page asks more often at first
AIM = 0.25
NARRATION = short_job("piper") | {"text": "The harbour was quiet when the first boats came in. " * 200}
# As the Generate button does once the job is accepted: follow its progress and play its sound.
FOLLOW = """async (panel, request) => {
  const options = { method: "POST", body: JSON.stringify(request), headers: { "Content-Type": "application/json" } };
  panel.receive({ job: (await (await fetch("/api/jobs", options)).json()).id });
}"""


def measure(visitors: list[Visitor], processes: list[psutil.Process]) -> tuple[float, float]:
    """The share of a core that these processes use, and the requests answered each second."""
    requests = "() => { const n = performance.getEntriesByType('resource').length; performance.clearResourceTimings(); return n; }"
    time.sleep(SETTLING_S)
    counted_from = time.monotonic()
    for visitor in visitors:
        visitor.page.evaluate(requests)
    started, used = time.monotonic(), sum(map(processor_seconds, processes))
    time.sleep(SECONDS)
    share = (sum(map(processor_seconds, processes)) - used) / (time.monotonic() - started)
    span = time.monotonic() - counted_from
    return share, sum(visitor.page.evaluate(requests) for visitor in visitors) / span


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=30)
    pages = parser.parse_args().pages
    with (
        tempfile.TemporaryDirectory() as name,
        serving(Path(name)) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ARGUMENTS)
        visitors = []
        for _ in range(pages):
            # Drawing a busy page's animations would take the cores that the pages need for asking.
            visitors.append(Visitor(browser, server.url, 400, 300, reduced_motion="reduce"))
            visitors[-1].result.wait_for(state="attached", timeout=180_000)
        supervisor = psutil.Process(server.process.pid)
        everything = [supervisor, *supervisor.children()]
        measured = {"idle, every process": measure(visitors, everything)}
        for visitor in visitors:
            visitor.result.evaluate(FOLLOW, NARRATION)
        but_worker = [process for process in everything if process != part(server, "worker")]
        measured["each following a job, every process but the worker"] = measure(visitors, but_worker)
    figures = {
        case: f"{share:.1%} of a core for {rate:.0f} requests a second"
        for case, (share, rate) in measured.items()
    }
    report(f"{pages} open pages (aim: {AIM:.0%})", figures)
    return any(share >= AIM for share, _ in measured.values())


if __name__ == "__main__":
    sys.exit(main())
