"""Frames from a video file: upright, in sRGB, in true proportions and with their true times.

Throughout, `rotate` is 0, 90, 180 or 270 degrees clockwise, on top of what the file's own tags ask for.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from reid_sdk.errors import ImageError
from reid_sdk.media.decoded import Decoded
from reid_sdk.media.decoder import Decoder
from reid_sdk.media.recording import Group, Recording, Report, opened

_SEEK_EARLY_SECONDS = 1.0  # containers seek by the time of decoding, which is not quite that of showing
_ROUNDING = 6e-4  # times are rounded to milliseconds


@dataclass(frozen=True)
class Frame:
    number: int
    time: float
    pixels: np.ndarray


@dataclass(frozen=True)
class Facts:
    duration: float | None
    created: datetime | None


class Pace:
    """Picks the first frame in each 1/fps of a second."""

    def __init__(self, fps: float, start: float = 0.0) -> None:
        self._fps, self._due = fps, start

    def takes(self, time: float) -> bool:
        if time < self._due - _ROUNDING:
            return False
        self._due = (math.floor((time + _ROUNDING) * self._fps) + 1) / self._fps
        return True


def frames_of(path: str, fps: float, rotate: int = 0, report: Report | None = None) -> Iterator[Frame]:
    """At most `fps` frames for each second. `report` is told of each unreadable stretch, and of an early end."""
    pace, decoded = Pace(fps), None
    with opened(path) as recording:
        for decoded in _decoded(Decoder(recording, rotate, report), recording.groups(report)):
            if pace.takes(decoded.time):
                yield Frame(decoded.number, decoded.time, decoded.pixels())
    if decoded is None:
        raise ImageError("the video has no readable frames")


def frames_between(path: str, start: float, end: float, rotate: int = 0) -> Iterator[Frame]:
    """Every frame from `start` to `end` seconds. Their numbers are exact if the frame rate is constant."""
    for decoded in _decoded_from(path, deque([start]), rotate):
        if decoded.time > end:
            return
        yield Frame(decoded.number, decoded.time, decoded.pixels())


def frames_at(path: str, times: Iterable[float], rotate: int = 0) -> Iterator[np.ndarray]:
    """For each of the sorted times, the pixels of the first frame at or after it."""
    wanted = deque(times)
    frames = _decoded_from(path, wanted, rotate)
    while wanted:
        if (decoded := next(frames, None)) is None:
            raise ImageError(f"{path} has no frame at {wanted[0]} s")
        while wanted and wanted[0] <= decoded.time + _ROUNDING:
            wanted.popleft()
            yield decoded.pixels()


def frame_at(path: str, time: float, rotate: int = 0) -> np.ndarray:
    """The pixels of the frame to which `frames_of` gives this time."""
    (pixels,) = frames_at(path, [time], rotate)
    return pixels


def facts(path: str) -> Facts:
    """A file with no length in its header is read through, though not decoded."""
    with opened(path) as recording:
        duration = recording.declared_seconds or max(
            (round(frame.time + recording.step, 3) for group in recording.groups() for frame in group), default=None
        )
        return Facts(duration, _created(recording))


def _created(recording: Recording) -> datetime | None:
    try:
        if recording.kind == "dhav":  # its stamps are the recorder's wall clock, with no zone
            stamp = float((recording.stream.start_time or 0) * recording.stream.time_base)
            created = datetime.fromtimestamp(stamp, UTC).replace(tzinfo=None)
        else:
            created = datetime.fromisoformat(recording.container.metadata.get("creation_time", ""))
            created = created.replace(tzinfo=created.tzinfo or UTC)
    except ValueError:
        return None
    return created if created.year > 1970 else None  # a clock that was never set gives the start of 1904 or of 1970


def _decoded(decoder: Decoder, groups: Iterable[Group | None]) -> Iterator[Decoded]:
    """None stands where groups were left out."""
    for group in groups:
        if group is None:
            yield from decoder.drain()
        for coded in group or ():
            yield from decoder.decode(coded)
    yield from decoder.drain()


def _decoded_from(path: str, wanted: deque[float], rotate: int) -> Iterator[Decoded]:
    """The frames from `wanted[0]` on. The caller may drop times from `wanted` as it goes, to skip ahead."""
    latest = -1.0
    with opened(path) as recording:
        groups = recording.groups(seek=wanted[0] - _SEEK_EARLY_SECONDS)
        # Where frames take their times in turn, the count is right only from the second keyframe on.
        groups_needed = 3 if recording.is_unordered else 1
        previous: Decoded | None = None
        for decoded in _decoded(Decoder(recording, rotate), _leading_to(wanted, groups, groups_needed)):
            follows_on = previous is not None and decoded.number == previous.number + 1
            previous = decoded
            if decoded.time < wanted[0] - _ROUNDING:
                continue
            if decoded.time > wanted[0] + _ROUNDING and not follows_on and latest < wanted[0]:
                break
            latest = decoded.time
            yield decoded
        else:
            if previous is not None:
                return
    # The short cut missed: an index was wrong, or a keyframe did not stand alone.
    with opened(path) as recording:
        for decoded in _decoded(Decoder(recording, rotate), recording.groups()):
            if decoded.time >= wanted[0] - _ROUNDING:
                yield decoded


def _leading_to(wanted: deque[float], groups: Iterator[Group], needed: int) -> Iterator[Group | None]:
    """Leaves out all but the last `needed` of the groups that begin before `wanted[0]`."""
    held: deque[Group] = deque(maxlen=needed)
    for group in groups:
        if group[0].packet.is_keyframe and 0 <= group[0].time <= wanted[0] + _ROUNDING:
            if len(held) == needed:
                yield None
            held.append(group)
        else:
            yield from held
            held.clear()
            yield group
    yield from held
