"""Keeps a gallery's look-alikes beside it, by keys that outlast any change to its other rows."""

from pathlib import Path

import numpy as np

from reid_sdk.gallery.storage import derived
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.look_alikes import LookAlikes


def _recipe(registry: Registry) -> str:
    return " ".join(map(registry.column, registry.embeddings))


def save(folder: Path, registry: Registry, look_alikes: LookAlikes, keys: np.ndarray) -> None:
    derived.save(
        folder / derived.LOOK_ALIKES,
        _recipe(registry),
        {"keys": keys, "rows": look_alikes.rows, "weights": look_alikes.weights},
    )


def load(folder: Path, registry: Registry, keys: np.ndarray) -> tuple[LookAlikes, np.ndarray]:
    """The links between the rows that are still there, and which rows' look-alikes have been sought."""
    stored = derived.load(folder / derived.LOOK_ALIKES, _recipe(registry))
    if stored and np.array_equal(stored["keys"], keys):
        return LookAlikes(stored["rows"], stored["weights"]), np.ones(len(keys), bool)
    look_alikes, sought = LookAlikes.none(len(keys)), np.zeros(len(keys), bool)
    if stored:
        _, then, now = np.intersect1d(stored["keys"], keys, return_indices=True)
        moved_to = np.full(len(stored["keys"]), -1, np.int32)
        moved_to[then], sought[now] = now, True
        rows = moved_to[stored["rows"][then]]
        look_alikes.rows[now], look_alikes.weights[now] = rows.clip(0), stored["weights"][then] * (rows >= 0)
    return look_alikes, sought
