"""Sizes batches by how long they take."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

_FIRST, _AIMED_SECONDS = 8, 1.0


class Pace:
    """Quick work is done in large batches, and slow work in small ones, which show progress and can be stopped."""

    def __init__(self, largest: int) -> None:
        self._largest, self._size = largest, min(_FIRST, largest)

    def batches[Item](self, items: Iterable[Item]) -> Iterator[list[Item]]:
        remaining = iter(items)
        while batch := list(islice(remaining, self._size)):
            yield batch

    def timing[Item, Result](self, work: Callable[[Sequence[Item]], Result]) -> Callable[[Sequence[Item]], Result]:
        def timed(batch: Sequence[Item]) -> Result:
            started = time.perf_counter()
            result = work(batch)
            fitting = int(len(batch) * _AIMED_SECONDS / (time.perf_counter() - started))
            self._size = min(max(fitting, 2), self._largest)
            return result

        return timed
