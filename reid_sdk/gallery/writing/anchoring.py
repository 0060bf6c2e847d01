"""Ties decisions to their people, and finds those people again once a source has been read in another way."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from reid_sdk.core import boxes
from reid_sdk.errors import ImageError
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.storage.decisions import ANCHOR_COLUMNS, Anchor, Shot, marks_of
from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Reading
from reid_sdk.gallery.writing.video_jobs import SAME_PERSON
from reid_sdk.media import images, video
from reid_sdk.media.crops import Crop

_SLACK_SECONDS = 2.0  # by which a track's ends may move at another frame rate
_FASTEST = 1.5  # in a person's heights a second


def anchor_at(snapshot: Snapshot, row: int) -> Anchor:
    sighting_of = snapshot.sightings.of_row
    (person,) = snapshot.take([row], *ANCHOR_COLUMNS, "reading").to_pylist()
    in_source = _rows_of(snapshot, person["source"])
    shots = snapshot.take(in_source[sighting_of[in_source] == sighting_of[row]], "time", "box").to_pylist()
    return Anchor(
        id=person["id"],
        source=person["source"],
        marks=marks_of(person),
        shot=Shot(person["time"], person["box"]),
        track=[Shot(**shot) for shot in shots if shot["time"] is not None],
        rotate=Reading.parse(person["reading"]).rotate,
        was_alone=len(in_source) == 1,
    )


def _rows_of(snapshot: Snapshot, source: str) -> np.ndarray:
    return np.flatnonzero(pc.equal(snapshot.read("source")["source"], source))


def is_awaited(snapshot: Snapshot, anchor: Anchor) -> bool:
    """Whether its video is still being read, and has not been passed yet."""
    return any(
        source.log.resume_at is not None
        and source.log.resume_at <= (anchor.shot.time or 0) + _SLACK_SECONDS
        and not {source.content, source.opening}.isdisjoint(anchor.marks)
        for source in snapshot.logged
        if source.source == anchor.source
    )


def successor(snapshot: Snapshot, anchor: Anchor) -> int | None:
    """The row that now shows the anchor's person, if there is one."""
    rows = _rows_of(snapshot, anchor.source)
    stored = snapshot.take(rows, *ANCHOR_COLUMNS, "track", "start", "end", "reading").to_pylist()
    people = [one | {"row": int(row)} for row, one in zip(rows, stored, strict=True) if anchor.has_source_of(one)]
    if not people:
        return None
    found = _in_photo(anchor, people) if anchor.shot.time is None else _in_video(snapshot, anchor, people)
    return None if found is None else int(found["row"])


def _in_photo(anchor: Anchor, people: Sequence[Row]) -> Row | None:
    if (box := anchor.shot.box) is None or people[0]["box"] is None:  # the whole picture was the person, or is now
        return people[0] if anchor.was_alone and len(people) == 1 else None
    own, others = np.array(box), np.array([person["box"] for person in people])
    best = int(np.abs(others - own).sum(axis=1).argmin())
    return people[best] if boxes.hold_one_person(own, others[best]) else None


def _in_video(snapshot: Snapshot, anchor: Anchor, people: Sequence[Row]) -> Row | None:
    """Of the tracks that could have been there at that time, the one that looks most like what the video shows."""
    time, tracks = anchor.shot.time or 0, dict[int, list[Row]]()
    for person in sorted(people, key=lambda person: abs(person["time"] - time)):
        if person["start"] - _SLACK_SECONDS <= time <= person["end"] + _SLACK_SECONDS:
            tracks.setdefault(person["track"], []).append(person)
    if not (near := [track for track in tracks.values() if _is_within_reach(anchor, track[0])]):
        return None
    extractor, path = Extractor(snapshot.registry), snapshot.fields(np.array([people[0]["row"]]))[0]["path"]
    try:
        frames = ((video.frame_at(path, shot.time or 0, anchor.rotate), shot.box or ()) for shot in anchor.track)
        before = [extractor.extract(frame, [box])[0] for frame, box in frames]
    except ImageError:  # the file has gone since it was read
        return None

    def likeness(track: list[Row]) -> tuple[float, float]:
        stored = snapshot.take([person["row"] for person in track], "thumbnail", "box").to_pylist()
        now = extractor.people([Crop(images.decode(one["thumbnail"]), box=tuple(one["box"])) for one in stored])
        scores = extractor.similarity(before, now).max(axis=1)
        return float(scores.mean()), float(scores.max())

    scores = list(map(likeness, near))
    best = scores.index(max(scores))
    return near[best][0] if scores[best][1] >= SAME_PERSON else None


def _is_within_reach(anchor: Anchor, person: Row) -> bool:
    if Reading.parse(person["reading"]).rotate != anchor.rotate:
        return True  # the boxes cannot be compared
    both = np.array([anchor.shot.box, person["box"]])
    centres, height = boxes.centres(both), boxes.sizes(both)[:, 1].max()
    return bool(math.dist(*centres) <= height * (0.5 + _FASTEST * abs(person["time"] - anchor.shot.time)))
