"""Finds each person's nearest others without comparing every pair."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np

from reid_sdk._support.parallel import thread_map
from reid_sdk.core.vectors import unit

_CELL = 150  # people in a typical cell
_OVERLAP = 8  # the cells in which each person can be found
_FEW = 4_000  # up to here, comparing every pair is quick
_ROUNDS = 2
_ROWS = 320  # compared at once

Summary = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, ...]]
"""From some rows, the rows near them and the cosines between the two, to arrays with an entry for each of the first."""


def summarise_nearby(summary: Summary, people: np.ndarray, threads: int) -> list[np.ndarray]:
    """Groups unit vectors in cells by k-means, and compares those of a cell with all who are near it."""
    cells = _nearest_cells(people)

    def pieces() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for cell in np.unique(cells[:, 0]):
            own, nearby = np.flatnonzero(cells[:, 0] == cell), np.flatnonzero(cells == cell) // cells.shape[1]
            yield from ((rows, nearby) for rows in np.array_split(own, ceil(len(own) / _ROWS)))

    def compare(piece: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, ...]:
        rows, nearby = piece
        return rows, *summary(rows, nearby, people[rows] @ people[nearby].T)

    found = thread_map(compare, pieces(), threads)
    rows, *results = map(np.concatenate, zip(*found, strict=True))
    return [result[np.argsort(rows)] for result in results]


def _highest(cosines: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `count` highest, best first. It strikes them out of `cosines`."""
    rows = np.arange(len(cosines))
    columns, values = np.empty((len(rows), count), int), np.empty((len(rows), count), cosines.dtype)
    for place in range(count):  # for so few, this is quicker than partitioning
        best = cosines.argmax(axis=1)
        columns[:, place], values[:, place] = best, cosines[rows, best]
        cosines[rows, best] = -np.inf
    return columns, values


def _nearest_cells(people: np.ndarray) -> np.ndarray:
    if len(people) <= _FEW:
        return np.zeros((len(people), 1), int)
    some = people[::4]
    centres = people[::_CELL]
    for _ in range(_ROUNDS):
        members = (some @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        centres = unit(members.astype(np.float32) @ some + centres)
    return _highest(people @ centres.T, _OVERLAP)[0]


def nearest(
    people: np.ndarray, count: int, barred: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray], threads: int
) -> list[np.ndarray]:
    """The rows and cosines of each person's `count` nearest, passing over the pairs that are `barred`.

    Where there are too few, the rest have the cosine -1 and stand for nobody.
    """

    def summary(rows: np.ndarray, nearby: np.ndarray, cosines: np.ndarray) -> tuple[np.ndarray, ...]:
        cosines -= np.float32(4) * barred(rows, nearby, cosines)  # far below any cosine
        columns, best = _highest(cosines, count)
        return nearby[columns], np.maximum(best, -1)

    return summarise_nearby(summary, people, threads)
