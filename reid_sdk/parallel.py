"""Spreads batches over threads. The heavy steps all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from reid_sdk.errors import ReidError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """None means every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise ReidError(f"threads must be 1 or more, not {threads}.")
    return threads


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def in_order(start: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: int) -> Iterator[Result]:
    """Results in the order of `items`, with at most `ahead` under way, so that memory stays flat."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(start(item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def thread_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, remaining))
        return
    with ThreadPoolExecutor(threads, "reid-sdk") as pool:
        yield from in_order(lambda item: pool.submit(work, item), chain(first, remaining), 3 * threads)


def thread_dict(work: Callable[[Item], Result], keys: Collection[Item], threads: int) -> dict[Item, Result]:
    return dict(zip(keys, thread_map(work, keys, threads), strict=True))
