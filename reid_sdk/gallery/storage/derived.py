"""The files beside a gallery's rows that are worked out from them, and so can be made again."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reid_sdk._support import durable

CALIBRATION, LOOK_ALIKES, GROUPS = "calibration.npz", "look-alikes.npz", "groups.npz"
TOLERATED_CHANGE = 0.05
"""The share of rows that may be new before a file is made again."""


def save(path: Path, recipe: str, arrays: Mapping[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, recipe=np.array(recipe), **arrays)
    durable.replace_file(path, buffer.getvalue())


def load(path: Path, recipe: str | None = None, *names: str) -> dict[str, np.ndarray] | None:
    """The named arrays, or all. None if the file is missing or damaged, or was made to another recipe."""
    try:
        with np.load(path) as arrays:
            return {name: arrays[name] for name in names or arrays} if recipe in (None, arrays["recipe"]) else None
    except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
        return None


def discard_drafts(folder: Path) -> None:
    """Those that a process left when it died while saving."""
    durable.remove(list(folder.glob("*.draft")))


def discard(path: Path) -> None:
    if path.exists():
        durable.remove([path])
