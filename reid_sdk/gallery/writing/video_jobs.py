"""Indexes one video: a few crops for each track."""

from collections.abc import Iterator

from reid_sdk._support.digests import file_digest
from reid_sdk.errors import ImageError
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.writing.jobs import Job, Outcome, descriptor_table
from reid_sdk.gallery.writing.tracking import Track, tracks_in
from reid_sdk.profiles.registry import Registry


def run_video(registry: Registry, job: Job, fps: float, threads: int) -> Iterator[Outcome]:
    """Tracks are handed on as they end. Only the last carries the stamp, so an interrupted video is done again."""
    stamp, read = job.fields.pop("stamp"), [job.fields["source"]]
    held: Track | None = None
    try:
        for track in tracks_in(job.name, Extractor(registry), fps, threads):
            if held is None:
                job.fields["content"] = file_digest(job.name)
            else:
                yield _outcome(registry, job, held, read)
                read = []
            held = track
        job.fields["stamp"] = stamp
        yield _outcome(registry, job, held, read) if held else Outcome(read=read)
        yield Outcome(finished=1)
    except ImageError as error:
        yield Outcome(skipped=[(job.name, str(error))], finished=1)


def _outcome(registry: Registry, job: Job, track: Track, read: list[str]) -> Outcome:
    span = {"track": track.number, "start": track.start, "end": track.end}
    rows = [
        job.row(
            shot.person.thumbnail,
            f"{track.number}-{shot.frame}",
            box=shot.person.box,
            frame=shot.frame,
            time=shot.time,
            **span,
        )
        for shot in track.shots
    ]
    return Outcome([descriptor_table(registry, rows, [shot.person for shot in track.shots])], read)
