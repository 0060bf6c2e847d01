"""The files beside a gallery's rows that are worked out from them, and so can be made again."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reid_sdk.gallery.storage.manifest import replace_file

CALIBRATION, LOOK_ALIKES = "calibration.npz", "look-alikes.npz"
TOLERATED_CHANGE = 0.05
"""The share of rows that may be new before a file is made again."""


def save(path: Path, recipe: str, arrays: Mapping[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, recipe=np.array(recipe), **arrays)
    replace_file(path, buffer.getvalue())


def load(path: Path, recipe: str) -> dict[str, np.ndarray] | None:
    """None if the file is missing or damaged, or was made to another recipe."""
    try:
        with np.load(path) as arrays:
            return dict(arrays) if arrays["recipe"] == recipe else None
    except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
        return None


def discard(folder: Path) -> None:
    """With any draft that a killed writer left."""
    for name in (CALIBRATION, LOOK_ALIKES):
        for file in folder.glob(f"{Path(name).stem}.*"):
            file.unlink()
