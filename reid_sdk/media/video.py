"""Frames from a video file, upright and with their true times."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from reid_sdk.errors import ImageError, needs_extra
from reid_sdk.media.images import check_size

_log = logging.getLogger(__name__)
# Playlists and the like would make FFmpeg open other files, or the network.
_CONTAINERS = "mov,mp4,m4a,3gp,3g2,mj2,avi,matroska,webm,mpeg,mpegts,asf,flv,h264,hevc,jpeg_pipe,png_pipe"


@dataclass(frozen=True)
class Frame:
    number: int
    time: float
    pixels: np.ndarray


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


def _upright(frame: Any) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)))


def frames_of(path: str, fps: float) -> Iterator[Frame]:
    """At most `fps` frames for each second. If the file breaks off, the frames before that are kept."""
    last: float | None = None
    declared = due = 0.0
    try:
        with _video_stream(path) as stream:
            declared = float((stream.duration or 0) * stream.time_base)
            for number, (last, frame) in enumerate(_timed(stream)):
                if last >= due - 1e-4:
                    due = (math.floor(last * fps + 1e-3) + 1) / fps
                    yield Frame(number, round(last, 3), _upright(frame))
    except ImageError:
        if last is None:
            raise
        declared = math.inf
    if last is None:
        raise ImageError("the video has no readable frames")
    if last < 0.9 * declared - 2:
        _log.warning("%s breaks off at %.1f s; the part before that is kept.", path, last)


def frame_at(path: str, time: float) -> np.ndarray:
    with _video_stream(path) as stream:
        # Two seconds early, since some containers land after the place asked for.
        stream.container.seek(int(max(time - 2, 0) / stream.time_base) + (stream.start_time or 0), stream=stream)
        for seconds, frame in _timed(stream):
            if seconds >= time - 1e-3:
                return _upright(frame)
    raise ImageError(f"{path} has no frame at {time} s")
