"""Groups sightings of one outfit, with no labels. See docs/people.md."""

from collections.abc import Callable, Iterator
from math import isqrt

import faiss
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.spatial.distance import squareform

from reid_sdk._support.parallel import slices

NEIGHBOURS = 20
_EXPANSION = 6
_STRANGER = 0.45
_SHARED_WEIGHT = 0.5
_SAME_OUTFIT = 0.45
_FEW = 5_000  # up to here, comparing every pair is quick
_PROBED_CELLS = 16
_BLOCK, _BATCH = 1_500, 200
_NEVER = 1e12

Apart = Callable[[np.ndarray], np.ndarray]
"""From some sightings to a square matrix that marks the pairs which cannot be one person."""


def nearest(people: np.ndarray, threads: int) -> np.ndarray:
    """The rows of each unit vector's nearest, best first. Where there are too few, the rest are -1."""
    faiss.omp_set_num_threads(threads)
    index = faiss.IndexFlatIP(people.shape[1])
    if len(people) > _FEW:
        index = faiss.IndexIVFFlat(index, people.shape[1], isqrt(len(people)), faiss.METRIC_INNER_PRODUCT)
        index.nprobe = _PROBED_CELLS
        index.train(people)
    index.add(people)
    return np.asarray(index.search(people, NEIGHBOURS)[1], np.int32)


def group(people: np.ndarray, neighbours: np.ndarray, together: np.ndarray, apart: Apart) -> np.ndarray:
    """A label for each unit vector. Those that share a number in `together` share a label."""
    size = len(people)
    first, place = np.nonzero(neighbours >= 0)
    second = neighbours[first, place]
    cosines = np.concatenate(
        [np.vecdot(people[first[some]], people[second[some]]) for some in slices(len(first), 4096)]
    )
    near = sparse.csr_array(((cosines > _STRANGER).astype(np.float32), (first, second)), (size, size))
    closest = sparse.csr_array(
        (((cosines > _STRANGER) & (place < _EXPANSION)).astype(np.float32), (first, second)), (size, size)
    )
    circles = closest @ near.multiply(near.T)
    circles = sparse.csr_array(circles / np.sqrt(circles.power(2).sum(axis=1) + 1e-12)[:, None])
    blocks = DisjointSet(range(size))
    for one, other in enumerate(
        np.unique(together, return_index=True)[1][np.unique(together, return_inverse=True)[1]].tolist()
    ):
        blocks.merge(one, other)
    tree = sparse.csgraph.minimum_spanning_tree(sparse.csr_array((2 - cosines, (first, second)), (size, size))).tocoo()
    for edge in np.argsort(tree.data):
        one, other = int(tree.row[edge]), int(tree.col[edge])
        if blocks.subset_size(one) + blocks.subset_size(other) <= _BLOCK:
            blocks.merge(one, other)
    labels = np.arange(size)
    for rows in _blocks(blocks):
        shared = (circles[rows] @ circles[rows].T).toarray()
        distances = 2.0 - (_SHARED_WEIGHT * shared + (1 - _SHARED_WEIGHT) * people[rows] @ people[rows].T).astype(float)
        distances[apart(rows)] = _NEVER
        distances[together[rows, None] == together[rows]] = 0
        found = fcluster(linkage(squareform(distances, checks=False), "average"), 2 - _SAME_OUTFIT, "distance")
        labels[rows] = rows[found - 1]
    return labels


def _blocks(blocks: DisjointSet) -> Iterator[np.ndarray]:
    return (np.array(sorted(block)) for block in blocks.subsets() if len(block) > 1)
