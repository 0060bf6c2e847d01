"""Finds the main colours of regions by k-means, for many regions of many people at once."""

import cv2
import numpy as np

_AXIS_WEIGHTS = np.array([3, 10, 10], np.float32)  # lightness is played down: shading changes it more than hue
_ROUNDS = 4
_LEAST_INNER = 6
_LARGE = 500  # pixels, above which half of a region's samples are enough


def samples(labels: np.ndarray, areas: np.ndarray, wanted: list[int]) -> np.ndarray:
    """(regions, people, 64, 32): which pixels of `sparse_lab` stand for each wanted label, whose `areas` are given."""
    own = labels[:, ::2, ::2].copy()
    own[:, 0] = own[:, :, 0] = 0
    # Edge pixels are part background, so they are a last resort.
    column = labels.reshape(-1, labels.shape[2])
    is_inner = cv2.morphologyEx(column, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) == 0
    is_inner = is_inner.reshape(labels.shape)[:, ::2, ::2].copy()
    chosen = own == np.array(wanted, np.uint8)[:, None, None, None]
    chosen[areas > _LARGE] &= np.indices(own.shape[1:]).sum(axis=0) % 2 == 1
    inner = chosen & is_inner
    enough = inner.sum(axis=(2, 3), dtype=np.uint16) >= _LEAST_INNER
    chosen[enough] = inner[enough]
    return chosen


def dominant_colours(lab: np.ndarray, chosen: np.ndarray, colours: int) -> np.ndarray:
    """(regions, people, colours, 4) rows of L, a, b and share, from the `chosen` pixels. Zeros where there are none."""
    sizes = chosen.sum(axis=(2, 3), dtype=np.uint16).astype(int)
    pixels = lab.reshape(-1, 3).take(np.concatenate([np.flatnonzero(region) for region in chosen]), axis=0)
    points = pixels.T.astype(np.float32, order="C") * _AXIS_WEIGHTS[:, None]
    found, seen = np.zeros((*sizes.shape, colours, 4), np.float32), sizes > 0
    if seen.any():
        centres, members = _k_means(points, sizes[seen], colours)
        found[seen, :, :3] = centres.transpose(2, 0, 1) / _AXIS_WEIGHTS
        found[seen, :, 3] = (members / sizes[seen]).T
    return found


def _k_means(points: np.ndarray, sizes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Clusters each group of (3, all) points. The groups lie end to end, and hold `sizes` points.

    Gives the centres, (count, 3, groups), and how many points each has. It starts from the mean, then from the points
    farthest from any centre. Points and centres are whole numbers, so no sum depends on the order of its terms.
    """
    starts = sizes.cumsum() - sizes

    def squared_distances(centre: np.ndarray) -> np.ndarray:
        offsets = centre.repeat(sizes, axis=1) - points
        return np.asarray(np.einsum("ap,ap->p", offsets, offsets))

    centres = np.empty((count, 3, len(sizes)), np.float32)
    centres[0] = np.add.reduceat(points, starts, axis=1) // sizes
    distances = np.empty((count, points.shape[1]), np.float32)
    distances[0] = squared_distances(centres[0])
    for index in range(1, count):
        nearest = distances[:index].min(axis=0)
        farthest = np.flatnonzero(nearest == np.maximum.reduceat(nearest, starts).repeat(sizes))
        centres[index] = points[:, farthest[farthest.searchsorted(starts)]]
        distances[index] = squared_distances(centres[index])

    members = np.empty((count, len(sizes)), np.float32)
    for turn in range(_ROUNDS):
        for index in range(count if turn else 0):
            distances[index] = squared_distances(centres[index])
        nearest, is_free = distances.min(axis=0), np.ones(points.shape[1], bool)
        for index in range(count):
            belongs = (distances[index] == nearest) & is_free  # of equally near centres, the first
            is_free &= ~belongs
            weights = belongs.astype(np.float32)
            members[index] = np.add.reduceat(weights, starts)
            means = np.add.reduceat(points * weights, starts, axis=1) / members[index].clip(1)
            centres[index] = np.where(members[index] > 0, np.rint(means), centres[index])
    return centres, members
