"""The `voicebooth` command, run in this process so that a test does not pay for its imports again."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from voicebooth.cli import main


@dataclass
class Ran:
    failed: bool
    out: str
    error: str


def run(*arguments, stdin=b""):
    out, error = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["voicebooth", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        redirect_stdout(out),
        redirect_stderr(error),
    ):
        try:
            main()
            code = 0
        except SystemExit as stop:
            code = stop.code
    return Ran(bool(code), out.getvalue(), error.getvalue() + (code if isinstance(code, str) else ""))


def succeed(*arguments, stdin=b""):
    ran = run(*arguments, stdin=stdin)
    assert not ran.failed, ran.error
    return ran.out
