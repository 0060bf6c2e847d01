"""Runs indexing jobs on a Ray cluster. Only the machine that writes the gallery needs to see the files."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

from reid_sdk._support.pace import Pace
from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ImageError, PluginError, ReidError, needs_extra
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.writing import jobs
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.gallery.writing.tracking import Track
from reid_sdk.gallery.writing.video_jobs import Tracker, VideoJob
from reid_sdk.media import images
from reid_sdk.profiles.registry import Registry

_RETRIES = 5
_PIECE_BYTES = 2**25
Tracked = tuple[list[Track], list[str]]
"""A video's tracks, and the notes on what was passed over in it."""


class Cluster:
    def __init__(self, ray: Any, registry: Registry) -> None:
        self._ray, self._columns = ray, registry.columns
        self._task = ray.remote(num_gpus=0.25 if registry.device == "cuda" else 0, max_retries=_RETRIES)(_work)
        self._recipe = ray.put(ray.cloudpickle.dumps(registry))
        self._cores = int(ray.cluster_resources().get("CPU", 1))

    def _call[Result](self, work: Callable[..., Result], *arguments: object) -> Result:
        result: Result | ReidError = self._ray.get(self._task.remote(self._recipe, self._columns, work, *arguments))
        if isinstance(result, ReidError):
            raise result
        return result

    def outcomes_of(self, pending: Iterable[Job], pace: Pace) -> Iterator[Outcome]:
        def run(batch: Sequence[Job]) -> Outcome:
            for job in batch:
                if job.item is None and not job.problem:
                    with suppress(ImageError):  # the worker meets the same error, and reports it
                        job.item = images.read_bytes(job.name)
            return self._call(jobs.run, batch)

        # These threads mostly wait: two for each of the cluster's cores keep it busy.
        return thread_map(pace.timing(run), pace.batches(pending), 2 * self._cores)

    def tracks_of(self, videos: Iterable[VideoJob]) -> Iterator[tuple[VideoJob, Tracked | ImageError]]:
        """Each video goes to one worker, in pieces, so that neither side holds it all in memory."""

        def run(one: VideoJob) -> tuple[VideoJob, Tracked | ImageError]:
            try:
                with open(one.job.name, "rb") as file:
                    pieces = [self._ray.put(piece) for piece in iter(partial(file.read, _PIECE_BYTES), b"")]
                return one, self._call(_track, one.tracker, os.path.basename(one.job.name), pieces)
            except (ImageError, OSError) as error:
                return one, ImageError(str(error))

        return thread_map(run, videos, self._cores)


@contextmanager
def connected(registry: Registry, address: str) -> Iterator[Cluster]:
    with needs_extra("ray", "Indexing on Ray"):
        import ray
    started_here = not ray.is_initialized()
    if started_here:
        _check_reachable(address)
        try:
            with _keeping_loopback(address):
                ray.init(address, log_to_driver=False, configure_logging=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise ReidError(
                f"Cannot connect to Ray at {address}: {error} This machine must be a node of the cluster; "
                f"join it with: ray start --address {address} --num-cpus 0"
            ) from error
    try:
        yield Cluster(ray, registry)
    except ray.exceptions.RayError as error:
        raise ReidError(f"Ray failed; run the same command again to carry on. {error}") from error
    finally:
        if started_here:
            ray.shutdown()


@contextmanager
def _keeping_loopback(address: str) -> Iterator[None]:
    """Ray swaps a loopback address for this machine's outer one, where a cluster bound to loopback never answers."""
    from ray._private import ray_constants

    before = ray_constants.ENABLE_RAY_CLUSTER
    ray_constants.ENABLE_RAY_CLUSTER = before and not address.startswith(("127.0.0.1:", "localhost:", "[::1]:"))
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


def _check_reachable(address: str) -> None:
    """Ray would try for many minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address == "auto":
        return
    if not host or not port.isdecimal():
        raise ReidError(f"The Ray address must be HOST:PORT of a running cluster, or 'auto', not '{address}'.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, OverflowError) as error:
        raise ReidError(f"Cannot connect to Ray at {address}: {error}.") from error


@lru_cache(maxsize=1)
def _registry(recipe: bytes) -> Registry:
    from ray import cloudpickle

    registry: Registry = cloudpickle.loads(recipe)
    return registry


def _work(recipe: bytes, columns: list[str], work: Callable[..., object], *arguments: object) -> object:
    try:
        registry = _registry(recipe)
        registry.require_all_channels()
        if differing := {name.split("__")[0] for name in set(columns) ^ set(registry.columns)}:
            raise PluginError(
                f"A Ray worker has another version of {', '.join(sorted(differing))}. Install the same everywhere."
            )
        return work(registry, *arguments)
    except ReidError as error:  # returned, since Ray would bury the message in a traceback
        return error


def _track(registry: Registry, tracker: Tracker, name: str, pieces: list[Any]) -> Tracked:
    import ray

    with tempfile.TemporaryDirectory() as scratch:
        with open(path := os.path.join(scratch, name), "wb") as file:
            file.writelines(map(ray.get, pieces))
        notes: list[str] = []
        return list(tracker(path, Extractor(registry), threads=1, report=notes.append)), notes
