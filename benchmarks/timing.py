"""Times calls and whole processes."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable


def milliseconds(call: Callable[[], object], repeats: int = 30) -> float:
    """The median, after one call to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:])


def process(*arguments: object) -> float:
    """The seconds that Python takes with these arguments."""
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def cli(*arguments: object) -> float:
    return process("-m", "reid_sdk", *arguments)


def with_peak_memory(*arguments: object) -> tuple[float, int]:
    """Seconds and megabytes. A small process starts it, since a child inherits its parent's peak."""
    watcher = (
        "import resource, subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 // 10**6, file=sys.stderr)"
    )
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", watcher, *map(str, arguments)], check=True, stderr=subprocess.PIPE)
    return time.perf_counter() - started, int(done.stderr.split()[-1])
