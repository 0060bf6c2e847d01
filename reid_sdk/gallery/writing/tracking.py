"""Links a video's detections into tracks, and keeps the best few shots of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import needs_extra
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extraction.detection import find_people
from reid_sdk.extractor import Extractor
from reid_sdk.media.video import Frame, Report, frames_of

CROPS_PER_TRACK = 3
_LOST_AFTER_SECONDS = 1.5
_SHOTS_APART_SECONDS = 1.0
_LONE_CONFIDENCE = 0.6  # a detection that no other frame confirms must be this sure, upright and wholly in view
_LEAST_LIKENESS = 0.5
_SPEED = 1.2  # body heights a second that someone may stray from their predicted place


@dataclass(frozen=True)
class Shot:
    person: Descriptor
    frame: int
    time: float
    quality: float
    stands_alone: bool


@dataclass
class Track:
    number: int
    start: float
    end: float = 0.0
    shots: list[Shot] = field(default_factory=list)

    def see(self, shot: Shot) -> None:
        """Of shots close in time only the better is kept, so that the few kept show different poses."""
        self.end, kept = shot.time, list[Shot]()
        for one in sorted([*self.shots, shot], key=lambda one: -one.quality):
            if all(abs(one.time - other.time) >= _SHOTS_APART_SECONDS for other in kept):
                kept.append(one)
        self.shots = kept[:CROPS_PER_TRACK]

    @property
    def is_credible(self) -> bool:
        return self.end > self.start or self.shots[0].stands_alone


def _shots(extractor: Extractor, frame: Frame) -> list[Shot]:
    found = find_people(extractor.registry.detector, frame.pixels)
    boxes, confidences = found[:, :4], found[:, 4]
    sizes = boxes[:, 2:] - boxes[:, :2]
    overlaps = (
        (np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2]))
        .clip(0)
        .prod(axis=2)
    )
    hidden = (overlaps.sum(axis=1) / sizes.prod(axis=1) - 1).clip(0, 0.9)
    cut_off = (boxes[:, :2] <= 1).any(axis=1) | (boxes[:, 2:] >= np.array(frame.pixels.shape[1::-1]) - 2).any(axis=1)
    qualities = confidences * np.sqrt(sizes[:, 1].clip(max=256)) * (1 - hidden) * np.where(cut_off, 0.5, 1)
    convincing = (confidences >= _LONE_CONFIDENCE) & ~cut_off & (sizes[:, 1] > 1.3 * sizes[:, 0])
    people = extractor.extract(frame.pixels, boxes)
    return [
        Shot(one, frame.number, frame.time, float(quality), bool(sure))
        for one, quality, sure in zip(people, qualities, convincing, strict=True)
    ]


@dataclass
class _Distance:
    """Norfair's distance between detections and tracks: by place, size and clothes. Below 1, they may be linked."""

    extractor: Extractor
    fps: float

    def get_distances(self, objects: Sequence[Any], candidates: Sequence[Any]) -> np.ndarray:
        if not objects or not candidates:
            return np.zeros((len(candidates), len(objects)), np.float32)
        seen, expected = (
            np.array([one.points for one in candidates])[:, None],
            np.array([one.estimate for one in objects]),
        )
        height, expected_height = (
            np.maximum(corners[..., 1, 1] - corners[..., 0, 1], 1) for corners in (seen, expected)
        )
        strayed = np.linalg.norm(seen.mean(axis=-2) - expected.mean(axis=-2), axis=-1) / np.maximum(
            height, expected_height
        )
        place = strayed / (0.3 + _SPEED / self.fps) + abs(np.log(height / expected_height)) / 2
        likeness = self.extractor.similarity(
            [one.data.person for one in candidates], [one.last_detection.data.person for one in objects]
        )
        return np.asarray(0.6 * place + 1.15 * (1 - likeness) + (likeness < _LEAST_LIKENESS), np.float32)


def tracks_in(
    path: str,
    extractor: Extractor,
    fps: float,
    threads: int,
    *,
    rotate: int = 0,
    report: Report | None = None,
    start: float = 0.0,
    progress: Callable[[float, float], None] | None = None,
) -> Iterator[Track]:
    """Each track as it ends, from `start` seconds on.

    `progress` is given the seconds done, and a second that is safe to resume from: every track that began before it
    has been yielded, and none that is still to come begins before it.
    """
    with needs_extra("video", "Indexing video"):
        import norfair
    patience = max(round(_LOST_AFTER_SECONDS * fps), 1)
    tracker = norfair.Tracker("iou", 1.0, hit_counter_max=patience, initialization_delay=0, past_detections_length=0)
    tracker.distance_function = _Distance(extractor, fps)  # type: ignore[assignment]
    live: dict[int | None, Track] = {}
    numbers = count(1)
    previous = 0.0
    frames = (frame for frame in frames_of(path, fps, rotate, report) if frame.time >= start)
    for time, shots in thread_map(lambda frame: (frame.time, _shots(extractor, frame)), frames, threads):
        if time - previous > _LOST_AFTER_SECONDS + 1 / fps:  # the recording paused, and the tracker only counts frames
            tracker.tracked_objects.clear()
        previous = time
        detections = [
            norfair.Detection(np.reshape(np.array(shot.person.box, float), (2, 2)), data=shot) for shot in shots
        ]
        tracker.update(detections)
        for tracked in tracker.tracked_objects:
            if any((shot := tracked.last_detection.data) is fresh for fresh in shots):
                if tracked.id not in live:
                    live[tracked.id] = Track(next(numbers), shot.time)
                live[tracked.id].see(shot)
        ended = [live.pop(key) for key in list(live) if all(key != tracked.id for tracked in tracker.tracked_objects)]
        yield from (track for track in ended if track.is_credible)
        if progress:
            progress(time, min((track.start for track in live.values()), default=time))
    yield from (track for track in live.values() if track.is_credible)
