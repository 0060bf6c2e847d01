"""Finds, with no labels, the pairs of pictures that probably show one person. Calibration learns from them."""

import numpy as np

from reid_sdk.scoring.neighbours import nearest

DUPLICATE = 0.88
"""The cosine above which two crops from one camera count as one sighting."""
_NEIGHBOURS = 6
_NOBODY = -1


def probable_pairs(people: np.ndarray, camera_of: np.ndarray, threads: int, through_others: bool = False) -> np.ndarray:
    """(2, pairs) of mutual nearest neighbours: across cameras if there are several, and never near-duplicates.

    `through_others` adds pictures of two cameras that share two such neighbours. They are less alike, and teach more.
    """
    partners = _mutual_neighbours(people, camera_of, threads)
    if through_others:
        shared = _shared_neighbours(partners)
        partners = np.hstack([partners, np.where(camera_of[shared] != camera_of[:, None], shared, _NOBODY)])
    first, place = np.nonzero(partners > np.arange(len(people))[:, None])
    return np.stack(np.divmod(np.unique(first * len(people) + partners[first, place]), len(people)))


def _mutual_neighbours(people: np.ndarray, camera_of: np.ndarray, threads: int) -> np.ndarray:
    several, cameras = camera_of.max() > 0, camera_of.astype(np.uint16)

    def barred(rows: np.ndarray, nearby: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        return cameras[rows, None] == cameras[nearby] if several else cosines > DUPLICATE

    found, cosines = nearest(people, _NEIGHBOURS, barred, threads)
    found[cosines <= -1] = _NOBODY
    is_mutual = (found[found] == np.arange(len(people))[:, None, None]).any(axis=2)
    return np.where(is_mutual, found, _NOBODY)


def _shared_neighbours(partners: np.ndarray) -> np.ndarray:
    """For each picture, those that are partners of at least two of its own partners."""
    reached = np.where(partners[..., None] == _NOBODY, _NOBODY, partners[partners]).reshape(len(partners), -1)
    reached.sort(axis=1)
    return np.where(reached[:, 1:] == reached[:, :-1], reached[:, 1:], _NOBODY)
