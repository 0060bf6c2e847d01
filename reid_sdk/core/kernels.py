"""The core's hot loops. Imported on first use, since numba is slow to load."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba, releasing the GIL so that batches run on all cores."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


@compiled
def count_labels(labels: np.ndarray, classes: int) -> np.ndarray:
    # Four tallies, because neighbours share a label and would wait on one counter.
    counts = np.zeros((len(labels), 4, classes), np.int32)
    for person in range(len(labels)):
        flat = labels[person].ravel()
        for position in range(len(flat)):
            counts[person, position & 3, flat[position]] += 1
    return counts.sum(axis=1)


@compiled
def highest(cosines: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's `count` highest above -1, best first. Spare places hold 0 and -1."""
    columns, values = np.zeros((len(cosines), count), np.int64), np.full((len(cosines), count), -1, np.float32)
    for row in range(len(cosines)):
        least = np.float32(-1)
        for column, value in enumerate(cosines[row]):
            if value > least:
                place = count - 1
                while place and value > values[row, place - 1]:
                    columns[row, place], values[row, place] = columns[row, place - 1], values[row, place - 1]
                    place -= 1
                columns[row, place], values[row, place] = column, value
                least = values[row, -1]
    return columns, values
