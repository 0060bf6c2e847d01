"""Indexes one video: a few crops for each track, handed on as it goes."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from reid_sdk._support.digests import digest, file_digest
from reid_sdk.errors import ImageError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Log
from reid_sdk.gallery.writing.jobs import Job, Outcome, descriptor_table
from reid_sdk.gallery.writing.tombstones import Part, Tombstones
from reid_sdk.gallery.writing.tracking import Track, tracks_in
from reid_sdk.media import recorded, video

_OPENING_BYTES = 2**18
_SAME_PERSON = 0.72  # the `compare` score from which a track shows someone who was forgotten at that time


def opening_of(path: str) -> str:
    with open(path, "rb") as file:
        return digest(file.read(_OPENING_BYTES))


def run_video(snapshot: Snapshot, job: Job, forgotten: Tombstones, threads: int) -> Iterator[Outcome]:
    try:
        yield from _read(snapshot, job, forgotten, threads)
    except (ImageError, OSError) as error:
        yield Outcome(jobs=[replace(job, problem=getattr(error, "strerror", None) or str(error))])


def _read(snapshot: Snapshot, job: Job, forgotten: Tombstones, threads: int) -> Iterator[Outcome]:
    source, extractor, notes = job.source, Extractor(snapshot.registry), list[str]()
    facts = video.facts(job.name)
    job.resume_at = None
    job.start_reading(file_digest(job.name), recorded.from_container(facts))
    source.opening = opening_of(job.name)
    if job.has_known_content or not forgotten.forgotten_files([source]):
        parts, reading = forgotten.parts_of(source), source.reading
        for track in tracks_in(
            job.name, extractor, reading.fps or 0, threads, rotate=reading.rotate, report=notes.append
        ):
            if not any(_shows(extractor, job.name, track, part) for part in parts):
                table = _table(extractor, job, track)
                yield Outcome([table], [replace(job, source=replace(source, log=Log(resume_at=0)))])
    source.log = Log(notes=tuple(notes), duration=facts.duration or 0)
    yield Outcome(jobs=[job])


def _table(extractor: Extractor, job: Job, track: Track) -> pa.Table:
    span = {"track": track.number, "start": track.start, "end": track.end}
    rows = [job.row(f"{track.number}-{shot.frame}", frame=shot.frame, time=shot.time, **span) for shot in track.shots]
    return descriptor_table(extractor.registry, rows, [shot.person for shot in track.shots])


def _shows(extractor: Extractor, path: str, track: Track, part: Part) -> bool:
    """Whether a track is of someone forgotten. Nothing of their looks was kept, so the video itself is asked."""
    if track.end < (part.start or 0) or track.start > (part.end or 0):
        return False
    if not part.shots:
        return True
    person: list[Descriptor] = [
        extractor.extract(video.frame_at(path, time or 0, part.rotate), [box])[0] for time, box in part.shots
    ]
    return bool(extractor.similarity(person, [shot.person for shot in track.shots]).max() >= _SAME_PERSON)
