"""Writes what jobs found into the gallery, many at a time, and leaves out whoever was forgotten."""

import logging
import time
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk.gallery.storage.rows import schema_with
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.writing import caches, tombstones
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.gallery.writing.planning import Planner
from reid_sdk.gallery.writing.tombstones import Tombstones

COMMIT_ROWS, _COMMIT_SECONDS = 2048, 5
_log = logging.getLogger(__name__)


class Committer:
    def __init__(self, snapshot: Snapshot, planner: Planner, forgotten: Tombstones) -> None:
        self.store, self.planner, self.report, self.forgotten = snapshot.store, planner, planner.report, forgotten
        self._empty = schema_with(snapshot.registry.columns).empty_table()
        self._tables: list[pa.Table] = []
        self._jobs: dict[str, Job] = {}
        self._failed: list[Source] = []
        self._videos: dict[str, Source] = {}  # as each last stood
        self.videos_read: set[str] = set()
        self._last_commit = time.monotonic()

    def take(self, outcome: Outcome) -> None:
        self._tables += outcome.tables
        for job in outcome.jobs:
            if job.problem:
                self._skip(job, job.problem)
            else:
                self._jobs[job.source.source] = job
                if job.source.is_video:
                    self._videos[job.source.source] = job.source
        if sum(map(len, self._tables)) >= COMMIT_ROWS or time.monotonic() - self._last_commit > _COMMIT_SECONDS:
            self.commit()

    def _skip(self, job: Job, problem: str) -> None:
        """What was stored of it stays."""
        _log.warning("Skipped %s: %s.", job.name, problem.removesuffix("."))
        self.report.skipped.append((job.name, problem))
        if under_way := self._videos.get(job.source.source):  # it can be resumed
            self._jobs[job.source.source] = replace(
                job, source=replace(under_way, log=replace(under_way.log, problem=problem))
            )
            return
        kept = job.known or replace(job.source, stamp=None, content=None, people=0)
        if kept.path == job.name and kept.log.problem != problem:
            self._failed.append(replace(kept, log=replace(kept.log, problem=problem)))

    def commit(self) -> None:
        tables, jobs, failed = self._tables, list(self._jobs.values()), self._failed
        relabelled, dropped = self.planner.relabelled, self.planner.dropped
        self._tables, self._jobs, self._failed, self.planner.relabelled, self.planner.dropped = [], {}, [], [], []
        if not (jobs or failed or relabelled or dropped):
            return
        people = pa.concat_tables([self._empty, *(table.select(self._empty.column_names) for table in tables)])
        people = people.filter(pc.field("source").isin(pa.array([job.source.source for job in jobs], pa.string())))
        people, buried = self._without_forgotten(people, jobs)
        first = [job for job in jobs if job.source.source not in self.videos_read]
        replaced = [job.known for job in first if job.known and job.resume_at is None]
        outdated = [job.known for job in first if job.known and job.known.content != job.source.content]
        caches.drop_those_holding([*outdated, *dropped], self.store.folder)
        read = [job for job in jobs if job.source.source not in buried]
        with self.store.transaction() as transaction:
            transaction.delete_sources([*replaced, *dropped])
            transaction.relabel([*relabelled, *(job.source for job in first if _is_resumed_and_relabelled(job))])
            for job in first:
                if job.resume_at is not None:
                    transaction.delete_tracks_from(job.source, job.resume_at)
            transaction.append(people)
            transaction.log([*failed, *(job.source for job in read if job.source.path)])
            for job in jobs:
                if job.source.source in buried:
                    tombstones.bury_file(transaction.ledger, job.source)
            if self.planner.request.restore:
                tombstones.dig_up(transaction.ledger, [job.source for job in jobs], people)
        self.videos_read |= {job.source.source for job in read if job.source.is_video}
        self._count(read, len(people), len(buried))
        self._last_commit = time.monotonic()

    def _without_forgotten(self, people: pa.Table, jobs: list[Job]) -> tuple[pa.Table, set[str]]:
        """The rows that may be stored, and the sources of which nothing may be."""
        if not self.forgotten.exist:
            return people, set()
        kept = {job.source.source for job in jobs if job.has_known_content}
        buried = self.forgotten.forgotten_files([job.source for job in jobs]) - kept
        photos = [job.source for job in jobs if not job.source.is_video]
        covered = self.forgotten.covers(people, photos, kept)
        sources = people["source"].to_pylist()
        allowed = [source not in buried and not hidden for source, hidden in zip(sources, covered, strict=True)]
        left_out = Counter(source for source, is_allowed in zip(sources, allowed, strict=True) if not is_allowed)
        buried |= {source.source for source in photos if 0 < source.people == left_out[source.source]}
        return people.filter(pa.array(allowed, pa.bool_())), buried

    def _count(self, read: list[Job], people: int, buried: int) -> None:
        finished = [job for job in read if job.source.log.resume_at is None]
        self.report.added += people
        self.report.forgotten += buried
        self.report.read += len(finished)
        self.report.empty += [job.name for job in finished if not job.source.people]
        for job in finished:
            for note in job.source.log.notes:
                _log.warning("%s: %s.", job.name, note.removesuffix("."))
                self.report.notes.append((job.name, note))


def _is_resumed_and_relabelled(job: Job) -> bool:
    return job.resume_at is not None and job.known is not None and job.known.row() != job.source.row()
