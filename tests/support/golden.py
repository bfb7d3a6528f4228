"""Find the golden cases and published tensor lists, which live outside the repository."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest


def golden_folder(name=""):
    root = os.environ.get("VOICEBOOTH_GOLDEN")
    if not root:
        pytest.skip("VOICEBOOTH_GOLDEN does not name a folder of golden cases")
    return Path(root, name)


def published(repo):
    """Configs and tensor lists of a published checkpoint, such as `bosonai/higgs-tts-3-4b`."""
    folder = golden_folder().resolve().parent / "facts" / "published" / repo.replace("/", "--")
    if not folder.is_dir():
        pytest.skip(f"no published tensor list for {repo} beside the golden cases")
    return folder


@dataclass
class Case:
    path: Path

    @property
    def folder(self):
        return self.path.parent

    @property
    def checkpoint(self):
        return self.folder / "checkpoint"

    @cached_property
    def meta(self):
        return json.loads(self.path.read_text(encoding="utf-8"))

    @cached_property
    def arrays(self):
        return dict(np.load(self.path.with_suffix(".npz")))


def each_case(*folders):
    """Parametrise `case` with every case of these folders, as `folder/name`."""
    root = os.environ.get("VOICEBOOTH_GOLDEN")
    if not root:
        reason = "VOICEBOOTH_GOLDEN does not name a folder of golden cases"
        return pytest.mark.parametrize("case", [pytest.param(None, marks=pytest.mark.skip(reason=reason))])
    paths = [path for folder in folders for path in sorted(Path(root, folder).glob("*.json"))]
    assert paths, f"{root} has no cases in {folders}"
    ids = [f"{path.parent.name}/{path.stem}" for path in paths]
    return pytest.mark.parametrize("case", [Case(path) for path in paths], ids=ids)
