"""The core's hot loops. Imported on first use, since numba is slow to load."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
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
