"""Links a video's detections into tracks, and keeps the best few shots of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from reid_sdk._support.parallel import thread_map
from reid_sdk.core.boxes import centres, coincide, shared_areas, sizes
from reid_sdk.errors import needs_extra
from reid_sdk.extractor import Extractor
from reid_sdk.gallery.writing.sightings import Shot, Sighting, in_full, look_at
from reid_sdk.gallery.writing.too_small import TooSmall
from reid_sdk.media.recording import Report
from reid_sdk.media.sampling import samples_of

CROPS_PER_TRACK = 3
_LOST_AFTER_SECONDS = 1.5
_MOTIONLESS_LOST_AFTER_SECONDS = 60  # a poster that someone walks past is the same poster afterwards
_LONGEST_SECONDS = 600  # a longer stay is cut into several tracks, so that it can be stored and resumed
_SHOTS_APART_SECONDS = 1.0
_LEAST_LIKENESS = 0.5
_STANDING, _SAME_PLACE = 0.15, 0.33  # in body heights: between two sightings, and since the first
_SPEED = 1.2  # body heights a second that someone may stray from their predicted place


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


def _heights_between(shot: Shot, other: Shot) -> float:
    return float(np.linalg.norm(centres(other.place) - centres(shot.place)) / sizes(shot.place)[1])


@dataclass(eq=False)
class _Visitor:
    """Someone who is being followed."""

    track: Track
    first: Shot
    last: Shot
    before_last: Shot
    is_undisturbed: bool = False
    """They were standing when last seen, and nothing has changed there since, so they are still there."""
    has_moved: bool = False

    def see(self, shot: Shot) -> None:
        self.track.see(shot)
        self.is_undisturbed = shot.stands_alone if shot is self.first else _heights_between(self.last, shot) < _STANDING
        self.before_last, self.last = self.last, shot
        self.has_moved |= not self.began_at(shot)

    def began_at(self, shot: Shot) -> bool:
        return _heights_between(self.first, shot) < _SAME_PLACE

    @property
    def is_worth_keeping(self) -> bool:
        """Not a lone, doubtful detection, nor yet more of something that has never moved."""
        is_credible = self.last is not self.first or self.first.stands_alone
        return is_credible and (self.has_moved or self.track.start == self.first.time)


@dataclass
class _Distance:
    """Norfair's distance between detections and tracks: by place, size and clothes. Below 1, they may be linked."""

    extractor: Extractor
    fps: float
    visitors: dict[Any, _Visitor]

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
        recent = [shot.person for one in objects for shot in self._last_two(one)]
        likeness = self.extractor.similarity([one.data.person for one in candidates], recent)
        likeness = likeness.reshape(len(candidates), -1, 2).max(axis=2)
        return np.asarray(0.6 * place + 1.15 * (1 - likeness) + (likeness < _LEAST_LIKENESS), np.float32)

    def _last_two(self, tracked: Any) -> tuple[Shot, Shot]:
        """Someone may have walked through the last shot, so the one before it counts too."""
        last = tracked.last_detection.data
        return last, self.visitors[tracked].before_last if tracked in self.visitors else last


class _Tracker:
    def __init__(self, extractor: Extractor, fps: float) -> None:
        self._extractor, self._fps = extractor, fps
        self._live: dict[Any, _Visitor] = {}  # by Norfair's object
        self._motionless: list[_Visitor] = []  # lost from view, and waited for
        self._numbers = count(1)
        self._time = 0.0

    @cached_property
    def _norfair(self) -> Any:
        """Made when somebody is first seen, since importing it takes longer than minutes of empty footage."""
        with needs_extra("video", "Indexing video"):
            import norfair
        patience = max(round(_LOST_AFTER_SECONDS * self._fps), 1)
        tracker = norfair.Tracker(
            "iou", 1.0, hit_counter_max=patience, initialization_delay=0, past_detections_length=0
        )
        tracker.distance_function = _Distance(self._extractor, self._fps, self._live)  # type: ignore[assignment]
        return tracker

    @property
    def safe_seconds(self) -> float:
        return min((one.track.start for one in (*self._live.values(), *self._motionless)), default=self._time)

    def update(self, sighting: Sighting) -> Iterator[Track]:
        """The tracks that end here."""
        if sighting.time - self._time > _LOST_AFTER_SECONDS + 1 / self._fps:  # the recording paused
            yield from self.finish()
        self._time = sighting.time
        if sighting.shots or self._live:
            yield from self._link(sighting)
        for visitor in list(self._motionless):
            if self._time - visitor.track.end > _MOTIONLESS_LOST_AFTER_SECONDS:
                self._motionless.remove(visitor)
                yield from _ended(visitor)

    def finish(self) -> Iterator[Track]:
        for visitor in (*self._motionless, *self._live.values()):
            yield from _ended(visitor)
        if self._live:
            self._norfair.tracked_objects.clear()
        self._live.clear()
        self._motionless.clear()

    def _link(self, sighting: Sighting) -> Iterator[Track]:
        tracker, staying = self._norfair, self._staying(sighting)
        from norfair import Detection

        shots = [*sighting.shots, *(visitor.last for visitor in staying)]
        tracker.update([Detection(shot.place.reshape(2, 2).astype(float), data=shot) for shot in shots])
        for visitor in staying:
            visitor.track.end = sighting.time
        for tracked in tracker.tracked_objects:
            if (shot := tracked.last_detection.data).time == sighting.time:
                visitor = self._live[tracked] = self._live.get(tracked) or self._arrival(shot)
                if shot.time - visitor.track.start >= _LONGEST_SECONDS:
                    yield from _ended(visitor)
                    visitor.track = Track(next(self._numbers), shot.time)
                visitor.see(shot)
        for tracked in [tracked for tracked in self._live if tracked not in tracker.tracked_objects]:
            visitor = self._live.pop(tracked)
            if not visitor.has_moved and visitor.last is not visitor.first:
                self._motionless.append(visitor)
            else:
                yield from _ended(visitor)

    def _staying(self, sighting: Sighting) -> list[_Visitor]:
        """Those whom the detector did not find, or was not asked about, but who cannot have gone."""
        staying, found = [], np.reshape([shot.place for shot in sighting.shots], (-1, 4))
        for visitor in self._live.values():
            place = visitor.last.place[None]
            is_found = coincide(place, found).any()
            is_stale = sighting.time - visitor.last.time > _LONGEST_SECONDS
            visitor.is_undisturbed &= not (is_found or is_stale or shared_areas(place, sighting.changed).any())
            if visitor.is_undisturbed:
                staying.append(visitor)
        return staying

    def _arrival(self, shot: Shot) -> _Visitor:
        for visitor in self._motionless:
            if (
                visitor.began_at(shot)
                and self._extractor.similarity([shot.person], [visitor.last.person]) >= _LEAST_LIKENESS
            ):
                self._motionless.remove(visitor)
                return visitor
        return _Visitor(Track(next(self._numbers), shot.time), shot, shot, shot)


def _ended(visitor: _Visitor) -> list[Track]:
    return [visitor.track] if visitor.is_worth_keeping else []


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
    skip_quiet: bool = True,
) -> Iterator[Track]:
    """Each track as it ends, from `start` seconds on. Without `skip_quiet`, the detector sees every sampled frame.

    `progress` is given the seconds done, and a second that is safe to resume from: every track that began before it
    has been yielded, and none that is still to come begins before it.
    """

    def to_store(track: Track) -> Track:
        return replace(track, shots=in_full(track.shots, extractor))

    tracker, too_small = _Tracker(extractor, fps), TooSmall()
    samples = samples_of(path, fps, threads, rotate=rotate, report=report, start=start, skip_quiet=skip_quiet)
    for sighting in thread_map(lambda sample: look_at(sample, extractor), samples, threads):
        too_small.see(sighting)
        yield from map(to_store, tracker.update(sighting))
        if progress:
            progress(sighting.time, tracker.safe_seconds)
    yield from map(to_store, tracker.finish())
    if report:
        too_small.tell(report)
