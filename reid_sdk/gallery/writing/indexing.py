"""One call of `Gallery.add`, under the writer's lock."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from reid_sdk._support.pace import Pace
from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ImageError, SceneError
from reid_sdk.extraction import pipeline
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.writing import caches, jobs, processes
from reid_sdk.gallery.writing.cluster import connected
from reid_sdk.gallery.writing.committing import Committer
from reid_sdk.gallery.writing.footage import Footage
from reid_sdk.gallery.writing.jobs import Job, Outcome
from reid_sdk.gallery.writing.joining import join_across_files
from reid_sdk.gallery.writing.moves import find_moves
from reid_sdk.gallery.writing.planning import Planner
from reid_sdk.gallery.writing.pruning import settle_absent
from reid_sdk.gallery.writing.refresh import refresh_columns
from reid_sdk.gallery.writing.report import AddReport, Progress
from reid_sdk.gallery.writing.request import Request
from reid_sdk.gallery.writing.survey import Survey
from reid_sdk.gallery.writing.tombstones import Tombstones
from reid_sdk.media import files
from reid_sdk.profiles.registry import Registry

_log = logging.getLogger(__name__)


class Indexer:
    def __init__(
        self, store: Store, registry: Registry, request: Request, threads: int, progress: Progress | None
    ) -> None:
        self.store, self.registry, self.request, self.threads = store, registry, request, threads
        self.progress = progress or (lambda done, total: None)
        self.survey, self.report = Survey.of(request), AddReport()
        self.forgotten = Tombstones(store, ignored=request.restore)
        self._total = len(self.survey.files) + len(self.survey.others)
        self._snapshot = Snapshot(store, registry)

    def _latest(self) -> Snapshot:
        if not self._snapshot.is_current():
            self._snapshot = Snapshot(self.store, self.registry)
        return self._snapshot

    def has_work(self) -> bool:
        return any(Planner(self._latest(), self.request, self.survey, AddReport()).jobs())

    def run(self) -> None:
        # Moves come first, so that a refresh finds the sources where they are now.
        self._follow_moves()
        refresh_columns(self.store, self.registry, self.threads, self.progress)
        if videos := self._read():
            join_across_files(self._latest(), videos)
        settle_absent(self._latest(), self.survey, self.request.prune, self.report)
        stored = [*self.report.missing, *self.report.spared]
        for path in self.survey.absent:
            if not any(files.is_under_any(one, {path}) for one in stored):
                _log.warning("Skipped %s: No such file or directory.", path)
                self.report.skipped.append((path, "No such file or directory"))

    def check_anything_was_usable(self) -> None:
        if not self.request.items or self.report.met_anything or (self.request.exclude and not self.report.skipped):
            return
        if not self.report.skipped:
            files.check_any_media(self.request.items)
        name, reason = self.report.skipped[0]
        error = SceneError if reason == jobs.LOOKS_LIKE_A_SCENE else ImageError
        raise error(f"Nothing could be indexed. {name}: {reason.removesuffix('.')}.")

    def _follow_moves(self) -> None:
        moves = find_moves(self.survey, self._latest().sources, self.forgotten)
        self.report.moved = moves.count
        if moves.followed:
            caches.drop_those_holding(moves.overwritten, self.store.folder)
            with self.store.transaction() as transaction:
                transaction.delete_sources(moves.overwritten)
                transaction.relabel(moves.followed)

    def _read(self) -> set[str]:
        """Returns the keys of the videos that were read."""
        planner = Planner(self._latest(), self.request, self.survey, self.report)
        committer, done, unchecked = Committer(self._latest(), planner, self.forgotten), 0, list[str]()

        def take(outcome: Outcome) -> None:
            nonlocal done
            committer.take(outcome)
            finished = sum(bool(job.problem) or job.source.log.resume_at is None for job in outcome.jobs)
            done += finished
            unchecked.extend(job.name for job in outcome.jobs if job.is_unchecked_photo)
            if finished or outcome.tables:
                self.progress(min(done + planner.passed_over, self._total), self._total)

        self.progress(0, self._total)
        try:
            self._run_jobs(planner, take)
        finally:
            committer.commit()
        self.progress(self._total, self._total)
        self.report.unchanged = max(self.report.unchanged - self.report.moved, 0)
        if planner.unmatched_names:
            _log.warning(
                "The camera pattern matched nothing in %d file names; their camera is unknown.", planner.unmatched_names
            )
        if unchecked:
            _log.warning(
                "%d pictures of a photo's size, such as %s, were each taken as one person, since no detector is on "
                "this machine. If any shows several people, run again with --detect.",
                len(unchecked),
                unchecked[0],
            )
        return committer.videos_read

    def _run_jobs(self, planner: Planner, take: Callable[[Outcome], None]) -> None:
        videos: list[Job] = []

        def pictures() -> Iterator[Job]:
            for job in planner.jobs():
                if job.source.is_video and not job.problem:
                    videos.append(job)
                else:
                    yield job

        pace = Pace(min(pipeline.BATCH, self._total // self.threads + 1))
        footage = Footage(self._latest(), self.forgotten, take, self.request.footage)
        if self.request.ray:
            with connected(self.registry, self.request.ray) as cluster:
                for outcome in cluster.outcomes_of(pictures(), pace):
                    take(outcome)
                footage.run_on(cluster, videos)
            return
        if self.request.processes and self.threads > 1 and planner.new_files >= processes.LEAST_JOBS:
            outcomes = processes.outcomes_in_processes(self.registry, pictures(), pace, self.threads)
        else:
            outcomes = thread_map(pace.timing(partial(jobs.run, self.registry)), pace.batches(pictures()), self.threads)
        for outcome in outcomes:
            take(outcome)
        footage.run_here(videos, self.threads)
