"""Keeps a gallery's look-alikes beside it, by keys that outlast any change to its other rows."""

from pathlib import Path

import numpy as np

from reid_sdk.gallery.storage import derived
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.look_alikes import LEAST_PEOPLE, LookAlikes


def _recipe(registry: Registry) -> str:
    return " ".join(map(registry.column, registry.embeddings))


def save(folder: Path, registry: Registry, look_alikes: LookAlikes, keys: np.ndarray) -> None:
    _save(folder, _recipe(registry), look_alikes, keys)


def _save(folder: Path, recipe: str, look_alikes: LookAlikes, keys: np.ndarray) -> None:
    arrays = {"keys": keys, "rows": look_alikes.rows, "weights": look_alikes.weights}
    derived.save(folder / derived.LOOK_ALIKES, recipe, arrays)


def load(folder: Path, registry: Registry, keys: np.ndarray) -> tuple[LookAlikes, np.ndarray]:
    """The links between the rows that are still there, and which rows' look-alikes have been sought."""
    return _among(derived.load(folder / derived.LOOK_ALIKES, _recipe(registry)), keys)


def scrub(folder: Path, keys: np.ndarray) -> None:
    """Leave nothing in the file of any row but these."""
    path = folder / derived.LOOK_ALIKES
    listed = derived.load(path, None, "keys")
    if listed is None or len(keys) < LEAST_PEOPLE:
        derived.discard(path)
    elif not (kept := np.isin(listed["keys"], keys)).all() and (stored := derived.load(path)):
        remaining = listed["keys"][kept]
        _save(folder, str(stored["recipe"]), _among(stored, remaining)[0], remaining)


def _among(stored: dict[str, np.ndarray] | None, keys: np.ndarray) -> tuple[LookAlikes, np.ndarray]:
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
