"""Keeps a gallery's calibration beside it, and knows when it is out of date."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from reid_sdk.component import digest
from reid_sdk.gallery.manifest import replace_file
from reid_sdk.registry import Registry
from reid_sdk.scoring.calibration import Calibration, Transform

FILE = "calibration.npz"
_TOLERATED_CHANGE = 0.05


def _recipe(registry: Registry) -> str:
    parts = [(registry.column(key), registry.photo_weights[key], size) for key, size in registry.embeddings.items()]
    return digest(repr(parts).encode())


def save(folder: Path, registry: Registry, calibration: Calibration, sample: np.ndarray) -> None:
    """`sample` holds a digest of each row that it was fitted on."""
    arrays = {"recipe": np.array(_recipe(registry)), "cameras": np.array(calibration.cameras, str), "sample": sample}
    for key, transform in calibration.transforms.items():
        arrays |= {f"{registry.column(key)} {name}": values for name, values in vars(transform).items()}
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    replace_file(folder / FILE, buffer.getvalue())


def load(folder: Path, registry: Registry, sample: np.ndarray, cameras: Sequence[str]) -> Calibration | None:
    """None unless it was fitted with this profile, on these cameras and on nearly this sample."""
    try:
        with np.load(folder / FILE) as arrays:
            changed = len(np.setxor1d(arrays["sample"], sample))
            fitted_cameras = tuple(arrays["cameras"].tolist())
            if (
                arrays["recipe"] != _recipe(registry)
                or changed > _TOLERATED_CHANGE * len(sample)
                or set(cameras) != set(fitted_cameras)
            ):
                return None
            columns = {key: registry.column(key) for key in registry.embeddings}
            transforms = {
                key: Transform(*(arrays[f"{column} {part.name}"] for part in fields(Transform)))
                for key, column in columns.items()
                if f"{column} means" in arrays
            }
            return Calibration(fitted_cameras, transforms)
    except (
        OSError,
        ValueError,
        KeyError,
        EOFError,
        zipfile.BadZipFile,
    ):  # it is derived from the rows, so it can be refitted
        return None


def discard(folder: Path) -> None:
    for file in folder.glob("calibration.*"):
        file.unlink()
