import sys
from types import SimpleNamespace

import pytest

from voicebooth.core import blas

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="macOS has Accelerate")


def test_a_working_library_is_found():
    assert "openblas" in blas.preload_openblas()


def test_nothing_happens_without_one(monkeypatch):
    monkeypatch.setattr(blas, "SYSTEM_LIBRARY", "libnothing.so")
    monkeypatch.setattr(blas, "find_spec", lambda name: None)
    assert blas.preload_openblas() is None


def test_a_library_that_miscomputes_is_passed_over(monkeypatch):
    monkeypatch.setattr(
        blas.ctypes, "CDLL", lambda name: SimpleNamespace(cblas_sgemm=lambda *arguments: None)
    )
    assert blas.preload_openblas() is None
