"""Adapts embeddings to one gallery's cameras, from the gallery alone and without labels.

Each (region, channel) is treated on its own, so that scores stay explainable: subtract the camera's
mean, then shrink the directions in which probable shots of one person differ. Both steps fade out
as the evidence for them thins, leaving the vectors as the channel made them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from reid_sdk.vectors import Features, Key, Vectors, unit

SAMPLE_SIZE = 10_000
NO_CAMERA = ""
_NEIGHBOURS = 8
_RIDGE = 0.5
_DUPLICATE = 0.8  # cosine above which two crops from one camera count as one sighting
_HALF_TRUST_MEAN = 30  # sightings at which half of a mean is subtracted
_HALF_TRUST_WHITENING = 600
_LEAST_TO_REDUCE = 2_000  # fewer sightings cannot tell which directions to drop
_GRID = 2048


@dataclass(frozen=True)
class Transform:
    """`means` has a row per camera, and a last row for any other."""

    means: np.ndarray
    projection: np.ndarray


@dataclass(frozen=True)
class Calibration:
    cameras: tuple[str, ...]
    transforms: Mapping[Key, Transform]

    def camera_rows(self, cameras: Sequence[str]) -> np.ndarray:
        known = {camera: row for row, camera in enumerate(self.cameras)}
        return np.array([known.get(camera, -1) for camera in cameras], int)

    def apply(self, key: Key, vectors: Vectors, camera_rows: np.ndarray, precision: DTypeLike = np.float32) -> Vectors:
        """Unit vectors, on a grid so coarse that dot products are exact in any order of summing."""
        values = unit(vectors.values)
        if (transform := self.transforms.get(key)) and values.size:
            values = unit((values - transform.means[camera_rows]).astype(precision, copy=False) @ transform.projection)
        return Vectors(
            np.rint(values * (vectors.present[:, None] * np.float32(_GRID))) / np.float32(_GRID), vectors.present
        )


UNCALIBRATED = Calibration((), {})


def sample_rows(digests: np.ndarray) -> np.ndarray:
    """The rows with the lowest digests: a sample that changes little as a gallery grows."""
    return np.argsort(digests, kind="stable")[:SAMPLE_SIZE]


def calibrate(
    sample: Features, cameras: list[str], weights: Mapping[Key, float], sizes: Mapping[Key, int]
) -> Calibration:
    """Fit on a sample of a gallery. `sizes` is the number of dimensions to keep of each embedding."""
    sample = {
        key: Vectors(unit(vectors.values), vectors.present) for key, vectors in sample.items() if vectors.present.any()
    }
    if not sample:
        return UNCALIBRATED
    names, camera_of = np.unique(cameras, return_inverse=True)
    sightings = _sighting_weights(_joined(sample, weights), camera_of)
    means = {key: _camera_means(vectors, camera_of, sightings) for key, vectors in sample.items()}
    centred = {
        key: Vectors(unit(vectors.values - means[key][camera_of]), vectors.present) for key, vectors in sample.items()
    }
    first, second = _probable_pairs(_joined(centred, weights), camera_of)
    transforms = {}
    for key, vectors in centred.items():
        both = vectors.present[first] & vectors.present[second]
        differences = vectors.values[first[both]] - vectors.values[second[both]]
        evidence = float(sightings[vectors.present].sum())
        projection = _whitening(differences, evidence / (evidence + _HALF_TRUST_WHITENING))
        if evidence >= _LEAST_TO_REDUCE:
            whitened = vectors.values[vectors.present] @ projection
            projection = projection @ np.linalg.eigh(whitened.T @ whitened)[1][:, ::-1][:, : sizes[key]]
        transforms[key] = Transform(means[key], np.ascontiguousarray(projection, np.float32))
    return Calibration(tuple(names.tolist()), transforms)


def _joined(features: Features, weights: Mapping[Key, float]) -> np.ndarray:
    return unit(
        np.hstack([v.values * (v.present[:, None] * np.float32(weights[key] ** 0.5)) for key, v in features.items()])
    )


def _cosines(left: np.ndarray, right: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(left), 256):
        yield left[start : start + 256] @ right.T


def _sighting_weights(people: np.ndarray, camera_of: np.ndarray) -> np.ndarray:
    """A hundred frames of one person weigh as much as one."""
    weights = np.ones(len(people), np.float32)
    for camera in np.unique(camera_of):
        seen = people[camera_of == camera]
        copies = np.concatenate([np.count_nonzero(block > _DUPLICATE, axis=1) for block in _cosines(seen, seen)])
        weights[camera_of == camera] = 1 / np.maximum(copies, 1)
    return weights


def _camera_means(vectors: Vectors, camera_of: np.ndarray, sightings: np.ndarray) -> np.ndarray:
    """Each camera's mean, shrunk towards the gallery's, which is shrunk towards zero."""

    def shrunk(rows: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        total = sightings[rows] @ vectors.values[rows] + _HALF_TRUST_MEAN * prior
        return np.asarray(total / (sightings[rows].sum() + _HALF_TRUST_MEAN), np.float32)

    overall = shrunk(vectors.present, 0)
    return np.stack(
        [*(shrunk(vectors.present & (camera_of == c), overall) for c in range(camera_of.max() + 1)), overall]
    )


def _probable_pairs(people: np.ndarray, camera_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mutual nearest neighbours: across cameras if there are several, and never near-duplicates."""
    several = camera_of.max() > 0
    chosen = []
    for camera in np.unique(camera_of):
        own = np.flatnonzero(camera_of == camera)
        others = np.flatnonzero(camera_of != camera) if several else own
        count = min(_NEIGHBOURS, len(others))
        nearest = []
        for block in _cosines(people[own], people[others]):
            if not several:
                block[block > _DUPLICATE] = -1
            nearest.append(others[np.argpartition(block, -count, axis=1)[:, -count:]])
        chosen.append((own[:, None] * len(people) + np.concatenate(nearest)).ravel())
    edges = np.concatenate(chosen)
    first, second = np.divmod(edges, len(people))
    mutual = (first < second) & np.isin(second * len(people) + first, edges)
    return first[mutual], second[mutual]


def _whitening(differences: np.ndarray, trust: float) -> np.ndarray:
    variances, directions = np.linalg.eigh((differences.T @ differences).astype(np.float64))
    relative = variances.clip(0) / max(variances.mean(), 1e-12)
    return np.asarray(directions / np.sqrt(trust * relative + (1 - trust) + _RIDGE), np.float32)
