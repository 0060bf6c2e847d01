"""Keeps a gallery's calibration beside it, and knows when it is out of date."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from reid_sdk._support.digests import digest
from reid_sdk.gallery.storage import derived
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import Calibration, Transform


def _recipe(registry: Registry) -> str:
    parts = [(registry.column(key), registry.photo_weights[key], size) for key, size in registry.embeddings.items()]
    return digest(repr(parts).encode())


def save(folder: Path, registry: Registry, calibration: Calibration, sample: np.ndarray) -> None:
    """`sample` holds a digest of each row that it was fitted on."""
    arrays = {"cameras": np.array(calibration.cameras, str), "sample": sample}
    for key, transform in calibration.transforms.items():
        arrays |= {f"{registry.column(key)} {name}": values for name, values in vars(transform).items()}
    derived.save(folder / derived.CALIBRATION, _recipe(registry), arrays)


def load(folder: Path, registry: Registry, sample: np.ndarray, cameras: Sequence[str]) -> Calibration | None:
    """None unless it was fitted with this profile, on these cameras and on nearly this sample."""
    if (arrays := derived.load(folder / derived.CALIBRATION, _recipe(registry))) is None:
        return None
    changed = len(np.setxor1d(arrays["sample"], sample, assume_unique=True))
    fitted_cameras = tuple(arrays["cameras"].tolist())
    if changed > derived.TOLERATED_CHANGE * len(sample) or set(cameras) != set(fitted_cameras):
        return None
    columns = {key: registry.column(key) for key in registry.embeddings}
    transforms = {
        key: Transform(*(arrays[f"{column} {part.name}"] for part in fields(Transform)))
        for key, column in columns.items()
        if f"{column} means" in arrays
    }
    return Calibration(fitted_cameras, transforms)


def scrub(folder: Path, digests: np.ndarray) -> None:
    """Discard the file if it was fitted on any picture but these."""
    arrays = derived.load(folder / derived.CALIBRATION, None, "sample")
    if arrays is None or not np.isin(arrays["sample"], digests).all():
        derived.discard(folder / derived.CALIBRATION)
