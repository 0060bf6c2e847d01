"""Adds sources to a gallery: what is new, what has changed, and commits along the way."""

import json
import logging
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched, chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk._support.digests import digest
from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ImageError, ReidError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.storage.rows import Row, schema_with, source_of
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.writing import jobs
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.media import files, images
from reid_sdk.media.images import PathLike
from reid_sdk.media.kinds import is_video

Progress = Callable[[int, int], None]
"""Called with the number of sources done, and their total."""
_log = logging.getLogger(__name__)
COMMIT_ROWS, _COMMIT_SECONDS = 2048, 5


@dataclass
class AddReport:
    added: int = 0
    """People stored, new or refreshed."""
    read: int = 0
    unchanged: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each source that could not be used, and why."""
    moved: int = 0
    missing: list[str] = field(default_factory=list)
    """Stored files that have gone from the folders given. Their people stay searchable until forgotten."""


@dataclass
class Request:
    """The arguments of `Gallery.add`."""

    items: list[Any]
    ids: Sequence[str] | None = None
    metadata: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None
    camera: str | Sequence[str] | None = None
    camera_pattern: str | None = None
    boxes: Sequence[Any] | None = None
    detect: bool | None = None
    fps: float = 3.0
    ray: str | None = None

    def __post_init__(self) -> None:
        try:
            self.pattern = re.compile(self.camera_pattern) if self.camera_pattern else None
        except re.error as error:
            raise ReidError(
                f"The camera pattern {self.camera_pattern!r} is not a regular expression: {error}."
            ) from error
        if not 0 < self.fps <= 1000:
            raise ReidError(f"fps must be above 0 and at most 1000, not {self.fps}.")
        self.ids_of = self._per_item("ids", [self.ids] if isinstance(self.ids, str) else self.ids)
        self.boxes_of = self._per_item("boxes", self.boxes)
        self.cameras_of = self._per_item("camera", self.camera)
        try:
            self.metadata_of = [
                one and json.dumps(one, default=_plain, allow_nan=False)
                for one in self._per_item("metadata", self.metadata)
            ]
        except (TypeError, ValueError) as error:
            raise ReidError(f"Metadata must be a mapping that JSON can hold: {error}.") from error
        if self.ids is not None and len(set(map(str, self.ids_of))) < len(self.items):
            raise ReidError("Each id may be given only once.")

    def _per_item(self, name: str, value: Any) -> list[Any]:
        if value is None or isinstance(value, str | int | Mapping):
            return [value] * len(self.items)
        if len(value) != len(self.items):
            raise ReidError(f"There are {len(self.items)} items, but {len(value)} values of {name}.")
        return list(value)

    def camera_of(self, index: int, path: str | None) -> str | None:
        if (
            self.pattern
            and path
            and (found := self.pattern.search(os.path.basename(path)) or self.pattern.search(path))
        ):
            return str(found[1 if self.pattern.groups else 0] or "").encode(errors="replace").decode() or None
        return None if self.cameras_of[index] is None else str(self.cameras_of[index])


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON type")


def check_any_media(paths: Sequence[PathLike]) -> None:
    for path in paths:
        if os.path.isfile(path) or (
            os.path.isdir(path) and any(files.media_in(files.canonical(path), lambda *_: None))
        ):
            return
    if absent := [path for path in paths if not os.path.exists(path)]:
        raise ImageError(f"There is no file or folder {absent[0]}.")
    raise ImageError(f"Found no images or videos in {', '.join(map(str, paths))}.")


class Indexer:
    """One call of `Gallery.add`, under the writer's lock."""

    def __init__(self, snapshot: Snapshot, request: Request, threads: int, progress: Progress | None) -> None:
        self.snapshot, self.registry, self.request, self.threads = snapshot, snapshot.registry, request, threads
        self.progress = progress or (lambda done, total: None)
        self.report = AddReport()
        self._roots: set[str] = set()
        self._copies: Counter[str] = Counter()
        self._sources = self._expand()
        self._known = self._stored_sources()
        self._unmatched = 0
        self._detector = digest(self.registry.profile.detector.model_dump_json().encode())

    def _skip(self, name: str, reason: str) -> None:
        _log.warning("Skipped %s: %s.", name, reason.removesuffix("."))
        self.report.skipped.append((name, reason))

    def _expand(self) -> dict[str | int, int]:
        """Each file's path, or each other item's position, with the position of the item that it came from."""
        sources: dict[str | int, int] = {}
        for index, item in enumerate(self.request.items):
            if not isinstance(item, str | os.PathLike):
                sources[index] = index
            elif os.path.isdir(path := files.canonical(item)):
                if self.request.ids is not None or self.request.boxes is not None:
                    raise ReidError(f"ids and boxes go with single pictures, but {item} is a folder.")
                self._roots.add(path)
                sources |= dict.fromkeys(files.media_in(path, self._skip), index)
            else:
                sources[path] = index
        return sources

    def _stored_sources(self) -> dict[str, tuple[str | None, str | None, str | None]]:
        """Stamp, camera and metadata by source. Of a source's rows, the last has the final stamp."""
        table = self.snapshot.read("source", "stamp", "camera", "metadata")
        if len(self._sources) < len(table) // 8 and not self._roots:  # a tracker adding a few people at a time
            wanted = pa.array(
                [self._job(source, index).fields["source"] for source, index in self._sources.items()], pa.string()
            )
            self._copies.clear()
            table = table.filter(pc.is_in(table["source"], wanted))
        known: dict[str, tuple[str | None, str | None, str | None]] = {}
        for source, stamp, camera, metadata in zip(*(column.to_pylist() for column in table.columns), strict=True):
            if stamp or source not in known:
                known[source] = stamp, camera, metadata
        return known

    def _job(self, source: str | int, index: int) -> Job:
        request, given = self.request, self.request.ids_of[index]
        path = source if isinstance(source, str) else None
        fields: Row = {"camera": request.camera_of(index, path), "metadata": request.metadata_of[index] or None}
        job = Job(path or f"item {index}", fields, path, boxes=request.boxes_of[index], detect=request.detect)
        if path:
            fields |= {"path": os.fsencode(path), "source": source_of(path)}
        else:
            item = request.items[index]
            job.item = item if isinstance(item, Descriptor | bytes) else images.load(item)
            shown = job.item.thumbnail if isinstance(job.item, Descriptor) else job.item
            data = shown if isinstance(shown, bytes) else shown.tobytes()
            fields["stamp"] = content = digest(data + repr((fields["camera"], fields["metadata"], job.boxes)).encode())
            self._copies[content] += 1
            fields["source"] = source_of(f"{content} {self._copies[content]}")
        if given is not None:
            fields |= {"id": str(given), "source": source_of(f"id {given}")}
        return job

    def _stamp(self, job: Job, path: str) -> str:
        stamp = " ".join(map(files.stamp, (path, *self.registry.parser.side_files(path))))
        if job.boxes is not None:
            return f"{stamp} {digest(repr(np.asarray(job.boxes).tolist()).encode())}"
        if is_video(path):
            return f"{stamp} {self._detector} {self.request.fps:g}"
        return f"{stamp} {self._detector}" if job.detect else stamp

    def _pending(self, videos: bool) -> Iterator[Job]:
        for source, index in self._sources.items():
            if videos != (isinstance(source, str) and is_video(source)):
                continue
            try:
                job = self._job(source, index)
                if job.path:
                    job.fields["stamp"] = self._stamp(job, job.path)
            except ImageError as error:
                self._skip(source if isinstance(source, str) else f"item {index}", str(error))
                continue
            self._unmatched += bool(self.request.pattern and job.path and job.fields["camera"] is None)
            if known := self._known.get(job.fields["source"]):
                stamp, camera, metadata = known
                job.fields.update(camera=job.fields["camera"] or camera, metadata=job.fields["metadata"] or metadata)
                # Leaving out --detect on a later run does not undo it.
                same = stamp == job.fields["stamp"] or (
                    job.detect is None
                    and job.boxes is None
                    and not videos
                    and (stamp or "").startswith(f"{job.fields['stamp']} ")
                )
                if same and (camera, metadata) == (job.fields["camera"], job.fields["metadata"]):
                    self.report.unchanged += 1
                    continue
            yield job

    def is_up_to_date(self) -> bool:
        return next(self._pending(videos=False), None) is None and not self.report.skipped

    def _outcomes(self) -> Iterator[Outcome]:
        size = 2 if self.request.detect else min(pipeline.BATCH, len(self._sources) // self.threads + 1)
        pending = self._pending(videos=False)
        if all(isinstance(source, str) for source in self._sources):
            # Many files at a time: a few, as each batch starts, would fight its worker for the GIL.
            pending = chain.from_iterable(batched(pending, COMMIT_ROWS))
        pictures = batched(pending, size)
        if self.request.ray:
            from reid_sdk.gallery.writing.cluster import run_on_ray

            yield from run_on_ray(self.registry, pictures, self.request.ray)
        else:
            yield from thread_map(partial(jobs.run, self.registry), pictures, self.threads)
        for job in self._pending(videos=True):
            from reid_sdk.gallery.writing.video_jobs import run_video

            yield from run_video(self.registry, job, self.request.fps, self.threads)

    def run(self) -> AddReport:
        waiting: list[Outcome] = []
        last_commit, finished = time.monotonic(), 0
        self.progress(0, len(self._sources))
        try:
            for outcome in self._outcomes():
                waiting.append(outcome)
                for name, reason in outcome.skipped:
                    self._skip(name, reason)
                finished += outcome.finished
                self.progress(finished + self.report.unchanged, len(self._sources))
                if (
                    sum(len(table) for one in waiting for table in one.tables) >= COMMIT_ROWS
                    or time.monotonic() - last_commit > _COMMIT_SECONDS
                ):
                    ready, waiting = waiting, []
                    self._commit(ready)
                    last_commit = time.monotonic()
        finally:
            self._commit(waiting)
        self.progress(len(self._sources), len(self._sources))
        if self._unmatched:
            _log.warning(
                "The camera pattern matched nothing in %d file names; their camera is unknown.", self._unmatched
            )
        if self.snapshot.size:
            self._settle_vanished_files()
        return self.report

    def _commit(self, outcomes: Iterable[Outcome]) -> None:
        empty = schema_with(self.registry.columns).empty_table()
        table = pa.concat_tables([empty, *(part.select(empty.column_names) for one in outcomes for part in one.tables)])
        read = list(chain.from_iterable(outcome.read for outcome in outcomes))
        self.snapshot.store.commit(table, [source for source in read if source in self._known])
        self.report.added += len(table)
        self.report.read += len(read)

    def _settle_vanished_files(self) -> None:
        """A stored file that is gone has moved if its content has turned up under another name."""
        if not any(isinstance(source, str) for source in self._sources) and not self._roots:
            return
        latest = Snapshot(self.snapshot.store, self.registry)
        table = latest.read("source", "path", "content")
        stored = {
            os.fsdecode(path): (source, content)
            for source, path, content in zip(*(c.to_pylist() for c in table.columns), strict=True)
            if path
        }
        present = {content for path, (_, content) in stored.items() if path in self._sources}
        moved = []
        for path, (source, content) in stored.items():
            if path in self._sources:
                continue
            if content in present and not os.path.lexists(path):
                moved.append(source)
            elif files.is_under_any(path, self._roots) and not os.path.lexists(path):
                self.report.missing.append(path)
        self.snapshot.store.commit(latest.dataset.schema.empty_table(), moved)
        self.report.moved = len(moved)
