"""Failures whose message is a sentence for the user: the cause, then what to do."""

import errno
import sqlite3
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

BASELINE = "Meanwhile the small model Piper (piper) speaks on any machine, though it does not clone."
DISK_FULL = "The disk is full. Delete old jobs under History or free space another way, then try again."


class VoiceboothError(Exception):
    """Shown as it is, without a traceback."""


class Refused(VoiceboothError, ValueError):
    """The request or one of its files cannot be used."""


class NotFound(Refused):
    """No such job, voice or comparison, or it is someone else's."""


class Forbidden(Refused):
    """Only the host may do this."""


class ModelUnavailable(VoiceboothError):
    """A checkpoint is missing, damaged or too large for this machine."""


class NotReady(Refused):
    """What was asked for does not exist yet."""


def explain_storage(error: Exception) -> str | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return DISK_FULL if isinstance(error, sqlite3.Error) and "full" in str(error) else None


@contextmanager
def naming(file: Path) -> Generator[None]:
    """Says which of several files a refusal is about."""
    try:
        yield
    except Refused as error:
        raise Refused(f"{file.name}: {error}") from None
