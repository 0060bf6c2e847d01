"""One channel's vectors for one region, over many people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

Rows = slice | np.ndarray


class Key(NamedTuple):
    region: str
    channel: str


@dataclass(frozen=True)
class Vectors:
    """`values` is (people, length). Where `present` is false, the row means nothing."""

    values: np.ndarray
    present: np.ndarray

    @classmethod
    def stack(cls, vectors: Sequence[np.ndarray | None], dtype: DTypeLike) -> Vectors:
        present = np.array([vector is not None for vector in vectors], bool)
        found = [np.asarray(vector, dtype) for vector in vectors if vector is not None]
        if len(shapes := {vector.shape for vector in found}) > 1 or any(len(shape) != 1 for shape in shapes):
            raise ValueError(f"vectors must be one-dimensional and of one length, but have shapes {sorted(shapes)}")
        return cls.spread(np.stack(found) if found else np.zeros((0, 0), dtype), present)

    @classmethod
    def spread(cls, found: np.ndarray, present: np.ndarray) -> Vectors:
        """From the rows that are present, in order."""
        if len(found) == len(present):
            return cls(found, present)
        values = np.zeros((len(present), found.shape[1]), found.dtype)
        values[present] = found
        return cls(values, present)

    @classmethod
    def joined(cls, parts: Sequence[Vectors]) -> Vectors:
        """One after another. A part in which nobody is present may have no width."""
        found = [part.values[part.present] for part in parts if part.present.any()]
        present = np.concatenate([part.present for part in parts])
        return cls.spread(np.concatenate(found) if found else parts[0].values[:0], present)

    def __len__(self) -> int:
        return len(self.present)

    def __getitem__(self, rows: Rows) -> Vectors:
        return Vectors(self.values[rows], self.present[rows])


Features = dict[Key, Vectors]


def unit(values: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1, as float32. A row of zeros stays so."""
    values = values.astype(np.float32, copy=False)
    return np.asarray(values / np.sqrt(np.maximum(np.einsum("...i,...i", values, values), 1e-20))[..., None])


def joined(features: Features, weights: Mapping[Key, float]) -> np.ndarray:
    """Unit vectors whose cosine is the weighted mean of their parts' cosines, where both show every part."""
    parts = [one.values * (one.present[:, None] * np.float32(weights[key] ** 0.5)) for key, one in features.items()]
    return unit(np.hstack(parts))
