"""Groups sightings of one outfit, with no labels. docs/method/grouping.md explains the method."""

from collections.abc import Callable
from math import isqrt

import faiss
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.spatial.distance import squareform

from reid_sdk._support.parallel import slices

# If a change gives a gallery other groups, raise `stored_groups._METHOD`.
_NEIGHBOURS, _CLOSEST = 25, 3  # both count the sighting itself
_STRANGER, _SURE = 0.45, 0.75  # the cosines at which a neighbour counts for nothing, and in full
_SHARED_WEIGHT, _CROWDING_WEIGHT, _SAME_OUTFIT = 0.3, 0.25, 0.43
_WEAKEST_LINK = 0.3
_USUAL_SPREAD, _SPREAD_SAMPLE = 0.155, 500
_UNCALIBRATED_EXCESS, _TINY = 0.35, 20  # half of the excess is left among so many sightings
_FEW, _PROBED_CELLS = 5_000, 12  # among few, comparing every pair is quick
_BLOCK = 600  # sightings that are clustered together, in a dense matrix
_NEVER = 1e12  # a distance that no averaging brings within reach

Apart = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From two lists of sightings to a matrix that marks the pairs which cannot be one person."""


def group(crops: np.ndarray, sighting_of: np.ndarray, person: np.ndarray, apart: Apart, threads: int) -> np.ndarray:
    """A label for each sighting, from a unit vector for each crop. Sightings with one `person` get one label."""
    vectors = _averaged(crops, sighting_of)
    vectors /= np.float32(_inflation(vectors) ** 0.5)
    near, closest, crowding = _neighbours(vectors, threads)
    circles = closest @ near.minimum(near.T)
    circles = sparse.diags_array(1 / sparse.linalg.norm(circles, axis=1)) @ circles
    labels = np.arange(len(vectors))
    for rows in _blocks(_links(near, circles), person):
        shared = (circles[rows] @ circles[rows].T).toarray()
        likeness = _SHARED_WEIGHT * shared + (1 - _SHARED_WEIGHT) * (vectors[rows] @ vectors[rows].T)
        likeness -= _CROWDING_WEIGHT * (crowding[rows, None] + crowding[rows])
        distances = 2 - likeness.astype(float)  # never 0, so that what is certain is joined first
        distances[apart(rows, rows)] = _NEVER
        distances[person[rows, None] == person[rows]] = 0
        tree = linkage(squareform(distances, checks=False), "average")
        labels[rows] = rows[fcluster(tree, 2 - _SAME_OUTFIT, "distance") - 1]
    return labels


def _averaged(crops: np.ndarray, sighting_of: np.ndarray) -> np.ndarray:
    """A mean is shorter than its crops. Restoring its whole length would make strangers' tracks too alike."""
    shares = (1 / np.bincount(sighting_of)[sighting_of]).astype(np.float32)
    means = sparse.csr_array((shares, (sighting_of, np.arange(len(crops))))) @ crops
    means /= np.maximum(np.vecdot(means, means), 1e-12)[:, None] ** 0.25
    return np.asarray(means)


def _inflation(vectors: np.ndarray) -> float:
    """How much higher than usual strangers' cosines reach.

    A large gallery's calibration spreads them. A tiny one's leaves in what all its pictures have in common.
    """
    if len(vectors) <= _SPREAD_SAMPLE:
        return 1 + _UNCALIBRATED_EXCESS * _TINY / (_TINY + len(vectors))
    some = vectors[:: len(vectors) // _SPREAD_SAMPLE]
    low, high = np.quantile(some @ some.T, [0.05, 0.35])  # pairs so unlike are strangers, in any gallery
    return max(float(high - low) / _USUAL_SPREAD, 1.0)


def _neighbours(vectors: np.ndarray, threads: int) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """The weights of each sighting's neighbours, from 0 to 1, and of its closest few alone. Its own is 1.

    Also how much more crowded than usual its surroundings are: common outfits need more evidence than rare ones.
    """
    size, width = vectors.shape
    faiss.omp_set_num_threads(threads)
    index: faiss.Index = faiss.IndexFlatIP(width)
    if size > _FEW:
        index = cells = faiss.IndexIVFFlat(index, width, isqrt(size), faiss.METRIC_INNER_PRODUCT)
        cells.nprobe = _PROBED_CELLS
        cells.train(vectors)
    index.add(vectors)
    cosines, found = index.search(vectors, _NEIGHBOURS)
    is_kept = (cosines > _STRANGER) & (found != np.arange(size)[:, None])
    places = is_kept.cumsum(axis=1)

    def graph(count: int) -> sparse.csr_array:
        chosen = is_kept & (places < count)
        weights = np.minimum((cosines[chosen] - _STRANGER) / (_SURE - _STRANGER), 1)
        others = sparse.csr_array((weights, (chosen.nonzero()[0], found[chosen])), (size, size))
        return others + sparse.eye_array(size, dtype=np.float32)

    farthest = cosines[:, -1].clip(0) if size > _SPREAD_SAMPLE else np.zeros(size, np.float32)
    return graph(_NEIGHBOURS), graph(_CLOSEST), farthest - farthest.mean()


def _links(near: sparse.csr_array, circles: sparse.csr_array) -> sparse.csr_array:
    """Between neighbours, how much their circles overlap, where that is enough to matter."""
    first, second = sparse.triu(near + near.T, 1).coords
    shared = [circles[first[some]].multiply(circles[second[some]]).sum(axis=1) for some in slices(len(first), 2**15)]
    strengths = np.concatenate([[], *shared])
    is_kept = strengths > _WEAKEST_LINK
    return sparse.csr_array((strengths[is_kept], (first[is_kept], second[is_kept])), near.shape)


def _blocks(links: sparse.csr_array, person: np.ndarray) -> list[np.ndarray]:
    """Cuts the graph into pieces of bounded size, at its weakest links."""
    blocks, firsts = DisjointSet(range(len(person))), np.unique(person, return_index=True)[1][person]
    for sighting in np.flatnonzero(firsts != np.arange(len(person))).tolist():
        blocks.merge(sighting, int(firsts[sighting]))
    tree = sparse.csgraph.minimum_spanning_tree(-links).tocoo()
    for one, other in np.transpose(tree.coords)[np.argsort(tree.data, kind="stable")].tolist():
        if blocks.subset_size(one) + blocks.subset_size(other) <= _BLOCK:
            blocks.merge(one, other)
    return [np.array(sorted(block)) for block in blocks.subsets() if len(block) > 1]
