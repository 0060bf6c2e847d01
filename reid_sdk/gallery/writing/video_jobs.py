"""Indexes one video: a few crops for each track, handed on as it goes, so that it can be searched and resumed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import pyarrow.compute as pc

from reid_sdk._support.digests import digest, file_digest
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Log
from reid_sdk.gallery.writing.jobs import Job, Outcome, descriptor_table
from reid_sdk.gallery.writing.tombstones import Part, Tombstones, parts_in
from reid_sdk.gallery.writing.tracking import Track, tracks_in
from reid_sdk.media import recorded, video

SAME_PERSON = 0.72
"""The `compare` score from which two tracks of one camera, at one time, are taken to show one person."""
_OPENING_BYTES = 2**18
Tracker = Callable[..., Iterable[Track]]
"""`tracks_in` with all its arguments but the path, the extractor, the threads and the callbacks."""


def opening_of(path: str) -> str:
    with open(path, "rb") as file:
        return digest(file.read(_OPENING_BYTES))


class VideoJob:
    """Turns the tracks of a video into outcomes, wherever they were found."""

    def __init__(self, snapshot: Snapshot, job: Job, facts: video.Facts, forgotten: Tombstones) -> None:
        self.job, self.source, self.duration = job, job.source, facts.duration or 0.0
        self.notes: list[str] = []
        self._extractor, self._last_track = Extractor(snapshot.registry), 0
        self._left_out: list[Part] = []
        self.resume_at = job.resume_at or 0.0
        if job.resume_at is None:
            job.start_reading(file_digest(job.name), recorded.from_container(facts))
            self.source.opening = opening_of(job.name)
        else:
            self._carry_on(snapshot)
        self.is_wanted = job.has_known_content or not forgotten.forgotten_files([self.source])
        self._left_out += forgotten.parts_of(self.source)

    def _carry_on(self, snapshot: Snapshot) -> None:
        """Tracks that began before the place to resume at are kept, so their later parts must not be stored again."""
        stored = snapshot.read("id", "source", "track", "start", "end", "time", "box")
        kept = stored.filter((pc.field("source") == self.source.source) & (pc.field("start") < self.resume_at))
        self.source.people, self._last_track = len(kept), pc.max(kept["track"]).as_py() or 0
        self.notes += self.source.log.notes
        self._left_out += parts_in(
            kept.filter(pc.field("end") >= self.resume_at).to_pylist(), self.source.reading.rotate
        )

    @property
    def tracker(self) -> Tracker:
        reading = self.source.reading
        assert reading.fps is not None  # a video always has one
        return partial(tracks_in, fps=reading.fps, rotate=reading.rotate, start=self.resume_at)

    def outcome(self, track: Track | None = None) -> Outcome:
        """The source as it stands, unfinished, with the rows of a track that has just ended."""
        tables = []
        if track and not any(self._shows(track, part) for part in self._left_out):
            number = self._last_track + track.number
            span = {"track": number, "start": track.start, "end": track.end}
            rows = [
                self.job.row(f"{number}-{one.frame}", frame=one.frame, time=one.time, **span) for one in track.shots
            ]
            tables.append(descriptor_table(self._extractor.registry, rows, [shot.person for shot in track.shots]))
        log = Log(notes=tuple(dict.fromkeys(self.notes)), duration=self.duration, resume_at=self.resume_at)
        return Outcome(tables, [replace(self.job, source=replace(self.source, log=log))])

    def last_outcome(self) -> Outcome:
        self.source.log = Log(notes=tuple(dict.fromkeys(self.notes)), duration=self.duration)
        return Outcome(jobs=[self.job])

    def _shows(self, track: Track, part: Part) -> bool:
        """Nothing of a forgotten person's looks is kept, so the video itself is asked."""
        if track.end < (part.start or 0) or track.start > (part.end or 0):
            return False
        if not part.shots:
            return True
        frames = ((video.frame_at(self.job.name, time or 0, part.rotate), box) for time, box in part.shots)
        person = [self._extractor.extract(pixels, [box])[0] for pixels, box in frames]
        return bool(self._extractor.similarity(person, [shot.person for shot in track.shots]).max() >= SAME_PERSON)
