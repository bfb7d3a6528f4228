"""For tests that start real processes."""

import socket
import time

import psutil

# Only a hang should run into this: Whisper is six times slower on some processors than on others.
PATIENCE_S = 180


def until(condition, seconds=PATIENCE_S):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def is_gone(process):
    """An orphan stays a zombie where nothing reaps it, as in many containers."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]
