"""Frames from a video file, upright and with their true times."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from reid_sdk.errors import ImageError, needs_extra
from reid_sdk.media.images import check_size

Report = Callable[[str], None]
# Playlists and the like would make FFmpeg open other files, or the network.
_CONTAINERS = "mov,mp4,m4a,3gp,3g2,mj2,avi,matroska,webm,mpeg,mpegts,asf,flv,h264,hevc,jpeg_pipe,png_pipe"


@dataclass(frozen=True)
class Frame:
    number: int
    time: float
    pixels: np.ndarray


@dataclass(frozen=True)
class Facts:
    duration: float | None
    created: datetime | None


@contextmanager
def _video_stream(path: str) -> Iterator[Any]:
    with needs_extra("video", "Reading video"):
        import av
    try:
        with open(path, "rb") as file, av.open(file, "r", options={"format_whitelist": _CONTAINERS}) as container:
            if not container.streams.video:
                raise ImageError("it has no video stream")
            stream = container.streams.video[0]
            check_size(stream.cctx.width or 1, stream.codec_context.height or 1)
            yield stream
    except (av.FFmpegError, OSError) as error:
        raise ImageError(f"not a readable video ({error.strerror})") from error


def _timed(stream: Any) -> Iterator[tuple[float, Any]]:
    """Decoded frames with their seconds from the start. A damaged packet is passed over."""
    import av

    origin, number = float((stream.start_time or 0) * stream.time_base), 0
    for packet in stream.container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        for frame in frames:
            yield (
                number / float(stream.guessed_rate or 25) if frame.time is None else max(frame.time - origin, 0),
                frame,
            )
            number += 1


def _upright(frame: Any, rotate: int) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round((frame.rotation - rotate) / 90)))


def frames_of(path: str, fps: float, rotate: int = 0, report: Report | None = None) -> Iterator[Frame]:
    """At most `fps` frames for each second. If the file breaks off, the frames before that are kept."""
    last: float | None = None
    declared = due = 0.0
    try:
        with _video_stream(path) as stream:
            declared = float((stream.duration or 0) * stream.time_base)
            for number, (last, frame) in enumerate(_timed(stream)):
                if last >= due - 1e-4:
                    due = (math.floor(last * fps + 1e-3) + 1) / fps
                    yield Frame(number, round(last, 3), _upright(frame, rotate))
    except ImageError:
        if last is None:
            raise
        declared = math.inf
    if last is None:
        raise ImageError("the video has no readable frames")
    if report and last < 0.9 * declared - 2:
        report(f"it breaks off at {last:.1f} s; the part before that is kept")


def frames_between(path: str, start: float, end: float, rotate: int = 0) -> Iterator[Frame]:
    """Every frame from `start` to `end` seconds, both included."""
    with _video_stream(path) as stream:
        for number, (seconds, frame) in enumerate(_timed(stream)):
            if round(seconds, 3) > end:
                return
            if round(seconds, 3) >= start:
                yield Frame(number, round(seconds, 3), _upright(frame, rotate))


def frames_at(path: str, times: Iterable[float], rotate: int = 0) -> Iterator[np.ndarray]:
    """The pixels of the frame at each of the sorted times."""
    for time in times:
        if (frame := next(frames_between(path, time, math.inf, rotate), None)) is None:
            raise ImageError(f"{path} has no frame at {time} s")
        yield frame.pixels


def frame_at(path: str, time: float, rotate: int = 0) -> np.ndarray:
    (pixels,) = frames_at(path, [time], rotate)
    return pixels


def facts(path: str) -> Facts:
    with _video_stream(path) as stream:
        microseconds, written = stream.container.duration, stream.container.metadata.get("creation_time")
    try:
        created = datetime.fromisoformat(written or "")
    except ValueError:
        return Facts(microseconds and microseconds / 1e6, None)
    created = created.replace(tzinfo=created.tzinfo or UTC)
    return Facts(microseconds and microseconds / 1e6, created if created.year > 1970 else None)
