"""Decides, for each item, whether it must be read, only needs new labels, or is stored already."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import batched, zip_longest

from reid_sdk._support.digests import digest
from reid_sdk.errors import ImageError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.storage.rows import source_of
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Reading, Source
from reid_sdk.gallery.writing.jobs import Job
from reid_sdk.gallery.writing.report import AddReport
from reid_sdk.gallery.writing.request import Request, Wish
from reid_sdk.gallery.writing.survey import File, Survey
from reid_sdk.gallery.writing.tombstones import Tombstones
from reid_sdk.gallery.writing.volumes import Volumes
from reid_sdk.media import files, images, recorded
from reid_sdk.media.kinds import is_video
from reid_sdk.profiles.profile import Choice

DEFAULT_FPS = 3.0
_LOOKED_UP_AT_ONCE = 64


def detector_digest(detector: Choice) -> str:
    return digest(detector.model_dump_json().encode())


def key_of_id(name: str) -> str:
    return source_of(f"id {name}")


def _label(source: Source, wish: Wish) -> None:
    """Whatever the user leaves out stays as it was."""
    source.camera, source.metadata = wish.camera or source.camera, wish.metadata or source.metadata
    if wish.start:
        source.set_began(recorded.Began(wish.start, recorded.GIVEN))


class Planner:
    """Jobs are made as they are asked for. What needs no job collects in `relabelled` and `dropped`."""

    def __init__(self, snapshot: Snapshot, request: Request, survey: Survey, report: AddReport) -> None:
        self.registry, self.request, self.survey, self.report = snapshot.registry, request, survey, report
        self.relabelled: list[Source] = []
        self.dropped: list[Source] = []
        self.passed_over = 0
        self.unmatched_names = 0
        self._sources, self._volumes = snapshot.sources, Volumes(snapshot.sources)
        self._detector = detector_digest(self.registry.profile.detector)
        stored = self._sources.at(survey.files)
        self._stored_at = defaultdict(list)
        for source in stored:
            self._stored_at[source.path].append(source)
        keys = [key_of_id(wish.name) for wish in request.wishes if wish.name is not None]
        keys += [source_of(path) for path in survey.files if path not in self._stored_at]
        self._by_key = {source.source: source for source in self._sources.with_keys(keys)}
        tombstones = Tombstones(snapshot.store)
        self._forgotten = set() if request.restore else tombstones.forgotten_places(survey.files)
        self._to_restore = tombstones.has_parts(stored) if request.restore else set()

    @property
    def new_files(self) -> int:
        return len(self.survey.files) - len(self._stored_at) - len(self._forgotten)

    def jobs(self) -> Iterator[Job]:
        for path, file in self.survey.files.items():
            if path in self._forgotten and path not in self._stored_at:
                self.report.forgotten += 1
                jobs = []
            else:
                jobs = [job for pair in self._pairs(path, file) if (job := self._file_job(path, file, *pair))]
            self.passed_over += 1 - len(jobs)
            yield from jobs
        yield from self._other_jobs()

    def _pairs(self, path: str, file: File) -> Iterator[tuple[Wish, Source | None]]:
        """A file is several sources if it was given under several ids, or several times with boxes."""
        wishes, stored = [self.request.wishes[item] for item in file.items], self._stored_at.get(path, [])
        for wish in wishes:
            if wish.name is not None:
                yield wish, self._by_key.get(key_of_id(wish.name))
        unnamed = [wish for wish in wishes if wish.name is None]
        if boxed := [wish for wish in unnamed if wish.boxes is not None]:
            for boxes, source in zip_longest(boxed, [source for source in stored if source.name is None]):
                if boxes:
                    yield boxes, source
                else:
                    self.dropped.append(source)
        elif unnamed:
            names = {wish.name for wish in wishes} - {None}
            others: list[Source | None] = [source for source in stored if source.name not in names]
            yield from ((unnamed[-1], source) for source in others or [None])

    def _file_job(self, path: str, file: File, wish: Wish, known: Source | None) -> Job | None:
        source = copy(known) if known else self._new_source(path, file, wish)
        _label(source, wish)
        source.camera = self.request.camera_in(path, file.route) or source.camera
        self.unmatched_names += bool(self.request.pattern and source.camera is None)
        if known and known.path != path:  # its id now stands for another file
            source = replace(source, reading=Reading(), volume=self._volumes.for_new(path))
        source.path, source.route = path, file.route or source.route
        try:
            if file.problem:
                raise ImageError(file.problem)
            source.stamp = " ".join([file.stamp, *map(files.stamp, self.registry.parser.side_files(path))])
        except ImageError as error:
            return Job(path, source, known, problem=str(error))
        source.reading = self._reading(source.reading, wish, is_video(path))
        if not known or (known.path, known.stamp, known.reading) != (path, source.stamp, source.reading):
            return Job(path, source, known)
        if known.source in self._to_restore:
            return Job(path, source, known)
        if known.log.resume_at is not None:
            return Job(path, source, known, resume_at=known.log.resume_at)
        if source.log.problem:
            source.log = replace(source.log, problem=None)
        self._keep(source, known)
        return None

    def _keep(self, source: Source, known: Source) -> None:
        if source != known:
            self.relabelled.append(source)
        if (source.camera, source.metadata, source.began) == (known.camera, known.metadata, known.began):
            self.report.unchanged += 1
        else:
            self.report.relabelled += 1

    def _new_source(self, path: str, file: File, wish: Wish) -> Source:
        key = source_of(path) if wish.name is None else key_of_id(wish.name)
        # The path's own key may have moved away with an earlier file, or belong to other boxes in this one.
        if wish.name is None and (key in self._by_key or path in self._stored_at):
            key = secrets.token_hex(8)
        source = Source(key, wish.name, volume=self._volumes.for_new(path), added=time.time())
        if len(file.items) > 1:
            self._by_key[key] = source
        return source

    def _reading(self, before: Reading, wish: Wish, of_video: bool) -> Reading:
        request = self.request
        if of_video:
            rotate = before.rotate if request.rotate is None else request.rotate
            return Reading(detector=self._detector, fps=request.fps or before.fps or DEFAULT_FPS, rotate=rotate)
        if (boxes := before.boxes if wish.boxes is None else wish.boxes) is not None:
            return Reading(boxes=boxes)
        if request.detect is None:
            return Reading() if before.fps else before
        return Reading(detect=request.detect, detector=self._detector if request.detect else None)

    def _other_jobs(self) -> Iterator[Job]:
        """Arrays, PIL images, file contents and descriptors. Without an id, each is known by its content."""
        copies: Counter[str] = Counter()
        for some in batched(self.survey.others, _LOOKED_UP_AT_ONCE):
            jobs = [self._other_job(index, copies) for index in some]
            stored = {source.source: source for source in self._sources.with_keys(job.source.source for job in jobs)}
            for index, job in zip(some, jobs, strict=True):
                source, known = job.source, stored.get(job.source.source)
                if known:
                    job.known, source.camera, source.metadata = known, known.camera, known.metadata
                _label(source, self.request.wishes[index])
                is_same = known and known.stamp == source.stamp and not job.problem
                if known and is_same and (self.request.detect is None or known.reading == source.reading):
                    _label(relabelled := copy(known), self.request.wishes[index])
                    self._keep(relabelled, known)
                    self.passed_over += 1
                else:
                    yield job

    def _other_job(self, index: int, copies: Counter[str]) -> Job:
        wish, item, name = self.request.wishes[index], self.request.items[index], f"item {index}"
        try:
            item = item if isinstance(item, Descriptor | bytes) else images.load(item)
            if isinstance(item, Descriptor) and item.is_empty:
                raise ImageError("its box covered none of the frame")
        except ImageError as error:
            return Job(name, Source(source_of(name)), problem=str(error))
        shown = item.thumbnail if isinstance(item, Descriptor) else item
        data = shown if isinstance(shown, bytes) else shown.tobytes()
        stamp = digest(data + repr((wish.camera, wish.metadata, wish.boxes)).encode())
        copies[stamp] += 1
        key = source_of(f"{stamp} {copies[stamp]}") if wish.name is None else key_of_id(wish.name)
        reading = self._reading(Reading(), wish, of_video=False)
        return Job(name, Source(key, wish.name, stamp=stamp, reading=reading, added=time.time()), item=item)
