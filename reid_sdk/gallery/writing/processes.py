"""Runs indexing jobs in worker processes. About half of the work on a crop holds the GIL, so threads wait on it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from reid_sdk._support.memory import recycle_memory
from reid_sdk._support.pace import Pace
from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ReidError
from reid_sdk.gallery.writing import jobs
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.profiles.registry import Registry

LEAST_JOBS = 3000
"""Fewer do not repay the start of the processes."""
_registry: Registry


def outcomes_in_processes(registry: Registry, pending: Iterable[Job], pace: Pace, count: int) -> Iterator[Outcome]:
    # Spawned, since Lance does not survive a fork.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (registry,)) as pool:

        def run_in_pool(batch: Sequence[Job]) -> Outcome:
            return pool.submit(_run, batch).result()

        try:
            # These threads only wait: two for each process keep it busy.
            yield from thread_map(pace.timing(run_in_pool), pace.batches(pending), 2 * count)
        except BrokenProcessPool as error:
            raise ReidError("A worker process died. Run the same command again to carry on.") from error


def _start(registry: Registry) -> None:
    global _registry
    _registry = registry
    recycle_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then stops its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: Sequence[Job]) -> Outcome:
    return jobs.run(_registry, batch)
