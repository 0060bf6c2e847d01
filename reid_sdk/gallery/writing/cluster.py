"""Runs indexing jobs on a Ray cluster. Only the machine that writes the gallery needs to see the files."""

import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache

from reid_sdk._support.pace import Pace
from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ImageError, PluginError, ReidError, needs_extra
from reid_sdk.gallery.writing import jobs
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.media import images
from reid_sdk.profiles.registry import Registry

_RETRIES = 5


def run_on_ray(registry: Registry, pending: Iterable[Job], pace: Pace, address: str) -> Iterator[Outcome]:
    with needs_extra("ray", "Indexing on Ray"):
        import ray
    started_here = not ray.is_initialized()
    if started_here:
        _check_reachable(address)
        try:
            with _keeping_loopback(address):
                ray.init(address, log_to_driver=False, configure_logging=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise ReidError(f"Cannot connect to Ray at {address}: {error}") from error
    try:
        task = ray.remote(num_gpus=0.25 if registry.device == "cuda" else 0, max_retries=_RETRIES)(_work)
        recipe = ray.put(ray.cloudpickle.dumps(registry))
        columns = registry.columns

        def run_remotely(batch: Sequence[Job]) -> Outcome | ReidError:
            for job in batch:
                if job.item is None and not job.problem:
                    with suppress(ImageError):  # the worker meets the same error, and reports it
                        job.item = images.read_bytes(job.name)
            return ray.get(task.remote(recipe, columns, batch))

        # These threads mostly wait: two for each of the cluster's cores keep it busy.
        for outcome in thread_map(
            pace.timing(run_remotely), pace.batches(pending), 2 * int(ray.cluster_resources().get("CPU", 1))
        ):
            if isinstance(outcome, ReidError):
                raise outcome
            yield outcome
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


def _work(recipe: bytes, columns: list[str], batch: Sequence[Job]) -> Outcome | ReidError:
    try:
        registry = _registry(recipe)
        registry.require_all_channels()
        if differing := {name.split("__")[0] for name in set(columns) ^ set(registry.columns)}:
            raise PluginError(
                f"A Ray worker has another version of {', '.join(sorted(differing))}. Install the same everywhere."
            )
        return jobs.run(registry, batch)
    except ReidError as error:  # returned, since Ray would bury the message in a traceback
        return error
