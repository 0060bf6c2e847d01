"""Spreads batches over threads. The heavy steps all release the GIL."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

from reid_sdk.errors import ReidError


def thread_count(threads: int | None) -> int:
    """None means every core that this process may use."""
    if threads is None:
        return os.process_cpu_count() or 1
    if threads < 1:
        raise ReidError(f"threads must be 1 or more, not {threads}.")
    return threads


def slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def thread_map[Item, Result](work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Results in the order of `items`, with few under way at once, so that memory stays flat."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, remaining))
        return
    with ThreadPoolExecutor(threads, "reid-sdk") as pool:
        yield from pool.map(work, chain(first, remaining), buffersize=3 * threads)


def thread_dict[Item, Result](
    work: Callable[[Item], Result], keys: Collection[Item], threads: int
) -> dict[Item, Result]:
    return dict(zip(keys, thread_map(work, keys, threads), strict=True))
