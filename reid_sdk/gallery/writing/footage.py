"""Runs the videos of one call of `Gallery.add`, here or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from reid_sdk.errors import ImageError
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.writing.cluster import Cluster
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.gallery.writing.report import FootageProgress
from reid_sdk.gallery.writing.tombstones import Tombstones
from reid_sdk.gallery.writing.video_jobs import VideoJob
from reid_sdk.media import video


class Footage:
    """`take` is given each outcome, and now and then one with no rows that only says where to resume."""

    def __init__(
        self,
        snapshot: Snapshot,
        forgotten: Tombstones,
        take: Callable[[Outcome], None],
        progress: FootageProgress | None,
    ) -> None:
        self._snapshot, self._forgotten, self._take = snapshot, forgotten, take
        self._progress = progress or (lambda done, total: None)
        self._done = self._total = 0.0

    def _skip(self, job: Job, error: Exception) -> None:
        self._take(Outcome(jobs=[replace(job, problem=getattr(error, "strerror", None) or str(error))]))

    def _videos(self, jobs: Sequence[Job]) -> Iterator[VideoJob]:
        readable = []
        for job in jobs:
            try:
                readable.append((job, video.facts(job.name)))
            except ImageError as error:
                self._skip(job, error)
        self._total = sum(facts.duration or 0 for _, facts in readable)
        for job, facts in readable:
            try:
                one = VideoJob(self._snapshot, job, facts, self._forgotten)
            except OSError as error:
                self._skip(job, error)
                continue
            if one.is_wanted:
                yield one
            else:
                self._finish(one)

    def _finish(self, one: VideoJob) -> None:
        self._take(one.last_outcome())
        self._done += one.duration
        self._progress(self._done, self._total)

    def run_here(self, jobs: Sequence[Job], threads: int) -> None:
        extractor = Extractor(self._snapshot.registry)
        for one in self._videos(jobs):

            def passed(seconds: float, safe_seconds: float, one: VideoJob = one) -> None:
                one.resume_at = safe_seconds
                self._take(one.outcome())
                self._progress(self._done + min(seconds, one.duration), self._total)

            tracks = one.tracker(one.job.name, extractor, threads=threads, report=one.notes.append, progress=passed)
            try:
                for track in tracks:
                    self._take(one.outcome(track))
            except ImageError as error:
                self._skip(one.job, error)
            else:
                self._finish(one)

    def run_on(self, cluster: Cluster, jobs: Sequence[Job]) -> None:
        for one, result in cluster.tracks_of(self._videos(jobs)):
            if isinstance(result, ImageError):
                self._skip(one.job, result)
                continue
            tracks, notes = result
            one.notes += notes
            for track in tracks:
                self._take(one.outcome(track))
            self._finish(one)
