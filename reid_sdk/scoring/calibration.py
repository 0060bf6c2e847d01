"""Adapts embeddings to one gallery's cameras, from the gallery alone and without labels.

Each (region, channel) is treated on its own, so that scores stay explainable: subtract the camera's
mean, shrink the directions in which probable shots of one person differ, then map each camera's vectors
towards how the others see the same people. Each step fades out as the evidence for it thins, leaving the
vectors as the channel made them. The result finds better pairs of shots, so the last two steps are done again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from reid_sdk._support.parallel import slices, thread_dict, thread_map
from reid_sdk.core.vectors import Features, Key, Vectors, joined, unit
from reid_sdk.scoring.neighbours import summarise_nearby
from reid_sdk.scoring.probable_pairs import DUPLICATE, probable_pairs

SAMPLE_SIZE = 20_000
NO_CAMERA = ""
Cameras = Sequence[str] | np.ndarray
_RIDGE, _REFITS = 0.06, 2
_HALF_TRUST_MEAN = 30  # sightings at which half of a mean is subtracted
_HALF_TRUST_WHITENING = 200  # trust falls fast below it: among few people, most probable pairs are strangers
_LEAST_TO_REDUCE = 400  # fewer sightings cannot tell which directions to drop
_CORRECTION_RIDGE, _HALF_TRUST_CORRECTION = 0.2, 1500  # per pair, and in pairs
GRID = 2048
_PIECE = 1024  # rows whose temporary copies stay in the cache
_NEIGHBOUR_SIZE = 192  # dimensions in which neighbours are sought in a sample of more than `_LARGE`
_LARGE = 2_000


@dataclass(frozen=True)
class Transform:
    """`means` and `corrections` have an entry per camera, and a last for any other."""

    means: np.ndarray
    projection: np.ndarray
    corrections: np.ndarray
    """Empty in a small gallery, and with one camera."""


@dataclass(frozen=True)
class Calibration:
    cameras: tuple[str, ...]
    transforms: Mapping[Key, Transform]

    def camera_rows(self, cameras: Cameras) -> np.ndarray:
        known = {camera: row for row, camera in enumerate(self.cameras)}
        return np.array([known.get(camera, -1) for camera in cameras], int)

    def apply(self, key: Key, vectors: Vectors, camera_rows: np.ndarray, precision: DTypeLike = np.float64) -> Vectors:
        """Unit vectors, on a grid so coarse that dot products are exact in any order of summing.

        In float32, a product depends on how many rows it has, so the odd value would round to another grid point.
        """
        values = unit(vectors.values)
        if (transform := self.transforms.get(key)) and values.size:
            values = unit((values - transform.means[camera_rows]).astype(precision, copy=False) @ transform.projection)
            for camera in np.unique(camera_rows) if len(transform.corrections) else ():
                rows = camera_rows == camera
                values[rows] = unit(values[rows].astype(precision, copy=False) @ transform.corrections[camera])
        return Vectors(
            np.rint(values * (vectors.present[:, None] * np.float32(GRID))) / np.float32(GRID), vectors.present
        )


UNCALIBRATED = Calibration((), {})


def sample_rows(digests: np.ndarray) -> np.ndarray:
    """The rows with the lowest digests: a sample that changes little as a gallery grows. Copies take one place."""
    return np.unique(digests, return_index=True)[1][:SAMPLE_SIZE]


def calibrate(
    sample: Features, cameras: list[str], weights: Mapping[Key, float], sizes: Mapping[Key, int], threads: int = 1
) -> Calibration:
    """Fit on the unit vectors of a sample of a gallery. `sizes` is the number of dimensions to keep of each."""
    # The longest first, so that the threads finish together.
    found = sorted((key for key in sample if sample[key].present.any()), key=lambda key: -sample[key].values.size)
    if not found:
        return UNCALIBRATED
    sample = {key: sample[key] for key in found}
    names, camera_of = np.unique(cameras, return_inverse=True)
    sightings = _sighting_weights(_joined(sample, weights, threads), camera_of, threads)
    means = thread_dict(lambda key: _camera_means(sample[key], camera_of, sightings), sample, threads)
    centred = thread_dict(lambda key: _centred(sample[key], means[key], camera_of), sample, threads)

    def fitted(pairs: np.ndarray) -> Calibration:
        def transform(key: Key) -> Transform:
            return Transform(means[key], *_maps(centred[key], pairs, camera_of, sightings, sizes[key]))

        return Calibration(tuple(names.tolist()), thread_dict(transform, centred, threads))

    def refitted(rough: Calibration) -> Calibration:
        vectors = thread_dict(lambda key: rough.apply(key, sample[key], camera_of, np.float32), sample, threads)
        return fitted(probable_pairs(joined(vectors, weights), camera_of, threads, through_others=True))

    calibration = fitted(probable_pairs(_joined(centred, weights, threads), camera_of, threads))
    for _ in range(_REFITS if sightings.sum() >= _LEAST_TO_REDUCE else 0):
        calibration = refitted(calibration)
    return calibration


def _maps(
    centred: Vectors, pairs: np.ndarray, camera_of: np.ndarray, sightings: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """One key's projection, and its corrections."""
    pairs = pairs[:, centred.present[pairs].all(axis=0)]
    evidence = float(sightings[centred.present].sum())
    projection = _whitening(centred.values, pairs, evidence**4 / (evidence**4 + _HALF_TRUST_WHITENING**4))
    corrections = np.zeros(0, np.float32)
    if evidence >= _LEAST_TO_REDUCE:
        scatter = centred.values.T @ centred.values
        projection = projection @ _main_axes(projection.T @ scatter @ projection, size)
        if camera_of.any():
            corrections = _corrections(unit(centred.values @ projection), pairs, camera_of)
    return np.ascontiguousarray(projection, np.float32), corrections


def _main_axes(scatter: np.ndarray, count: int) -> np.ndarray:
    return np.ascontiguousarray(np.linalg.eigh(scatter)[1][:, ::-1][:, :count])


def _joined(features: Features, weights: Mapping[Key, float], threads: int) -> np.ndarray:
    """One unit vector a person. In a large sample, keys keep their main axes only, by their share of the weight."""
    total = sum(weights[key] ** 0.5 for key in features)

    def part(key: Key) -> np.ndarray:
        values, root = features[key].values, weights[key] ** 0.5
        if len(values) > _LARGE:
            some = values[::4][features[key].present[::4]]
            values = values @ _main_axes(some.T @ some, int(_NEIGHBOUR_SIZE * root / total) + 1)
        return np.asarray(values * (features[key].present[:, None] * np.float32(root)))

    return unit(np.hstack(list(thread_map(part, features, threads))))


def _sighting_weights(people: np.ndarray, camera_of: np.ndarray, threads: int) -> np.ndarray:
    """A hundred frames of one person weigh as much as one."""

    def count_copies(_rows: np.ndarray, _nearby: np.ndarray, cosines: np.ndarray) -> tuple[np.ndarray]:
        return ((cosines > DUPLICATE).sum(axis=1, dtype=np.uint16),)

    weights = np.ones(len(people), np.float32)
    for camera in np.unique(camera_of):
        (copies,) = summarise_nearby(count_copies, people[camera_of == camera], threads)
        weights[camera_of == camera] = 1 / np.maximum(copies, 1)
    return weights


def _camera_means(vectors: Vectors, camera_of: np.ndarray, sightings: np.ndarray) -> np.ndarray:
    """Each camera's mean, shrunk towards the gallery's, which is shrunk towards zero."""

    def shrunk(rows: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        total = (sightings * rows) @ vectors.values + _HALF_TRUST_MEAN * prior
        return np.asarray(total / (sightings[rows].sum() + _HALF_TRUST_MEAN), np.float32)

    overall = shrunk(vectors.present, 0)
    return np.stack(
        [*(shrunk(vectors.present & (camera_of == c), overall) for c in range(camera_of.max() + 1)), overall]
    )


def _centred(vectors: Vectors, means: np.ndarray, camera_of: np.ndarray) -> Vectors:
    """Unit vectors again, and zeros where there is none."""
    values = np.empty_like(vectors.values)
    for rows in slices(len(values), _PIECE):
        values[rows] = unit(vectors.values[rows] - means[camera_of[rows]])
    values[~vectors.present] = 0
    return Vectors(values, vectors.present)


def _whitening(values: np.ndarray, pairs: np.ndarray, trust: float) -> np.ndarray:
    scatter = np.zeros((values.shape[1], values.shape[1]))
    for some in slices(pairs.shape[1], _PIECE):
        differences = values[pairs[0, some]] - values[pairs[1, some]]
        scatter += differences.T @ differences
    variances, directions = np.linalg.eigh(scatter)
    relative = variances.clip(0) / max(variances.mean(), 1e-12)
    return np.asarray(directions / np.sqrt(trust * relative + (1 - trust) + _RIDGE), np.float32)


def _corrections(values: np.ndarray, pairs: np.ndarray, camera_of: np.ndarray) -> np.ndarray:
    """Per camera, a ridge regression from a shot to its pair. With few pairs it stays near the map of all cameras."""
    shots, partners = np.hstack([pairs, pairs[::-1]])
    identity, cameras = np.eye(values.shape[1]), camera_of[shots]
    moments = []
    for camera in range(camera_of.max() + 1):
        own = values[shots[cameras == camera]]
        moments.append((len(own), own.T @ own, own.T @ values[partners[cameras == camera]]))

    def fitted(count: int, own: np.ndarray, paired: np.ndarray, prior: np.ndarray) -> np.ndarray:
        ridge = (_CORRECTION_RIDGE * count + _HALF_TRUST_CORRECTION) / len(identity)
        return np.asarray(np.linalg.solve(own + ridge * identity, paired + ridge * prior), np.float32)

    count, own, paired = (np.sum(part, axis=0) for part in zip(*moments, strict=True))
    overall = fitted(int(count), own, paired, identity)
    return np.stack([*(fitted(*camera, overall) for camera in moments), overall])
