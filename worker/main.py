"""The worker process: answers Huey's bell, and looks for work by itself in case a message was lost."""

import logging
import sqlite3
import time

from filelock import FileLock, Timeout

from ..core.errors import Refused
from ..core.heartbeat import Heartbeat
from ..core.jobs.broker import Broker
from ..core.studio import Studio
from .engine import Engine
from .loader import Models
from .turn import LOOK_S

log = logging.getLogger(__name__)


def run_worker(studio: Studio) -> None:
    """Runs until a signal raises SystemExit or KeyboardInterrupt."""
    lock = FileLock(studio.settings.data_dir / "worker.lock", timeout=3)
    try:
        lock.acquire()
    except Timeout:
        raise Refused(f"A worker is already running on {studio.settings.data_dir}.") from None
    studio.schedule.requeue_running(crashed=True)
    studio.voices.delete_unused()
    heartbeat = Heartbeat(studio.settings)
    engine = Engine(studio, Models(studio.catalog), heartbeat.beat)

    def work_one_turn() -> bool:
        return sum(1 for _ in engine.turn()) > 0

    broker = Broker(studio.settings, work_one_turn)
    try:
        while True:
            try:
                if work_one_turn():
                    continue
                if engine.supplies.busy or studio.voices.preparing():
                    time.sleep(LOOK_S)
                else:
                    broker.answer()
            except (sqlite3.OperationalError, OSError) as error:
                _wait_for_the_disk(studio, heartbeat, error)
    except (SystemExit, KeyboardInterrupt):
        studio.schedule.requeue_running(crashed=False)
    finally:
        engine.supplies.close()


def _wait_for_the_disk(studio: Studio, heartbeat: Heartbeat, error: Exception) -> None:
    """Not even the failure could be recorded. The passages in hand are made again once writing works."""
    log.error("Cannot write to %s: %s", studio.settings.data_dir, error)
    while True:
        heartbeat.beat()
        time.sleep(1)
        try:
            return studio.schedule.requeue_running(crashed=False)
        except (sqlite3.OperationalError, OSError):
            continue
