"""An open video file: its main stream, read as timed packets in groups that each begin at a keyframe."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, pairwise
from typing import Any

from reid_sdk.errors import ImageError, needs_extra
from reid_sdk.media.clock import Coded, timed
from reid_sdk.media.images import check_size

Report = Callable[[str], None]
Group = list[Coded]

_INDEXED = ("mov", "matroska", "avi", "asf")
_UNORDERED = ("avi", "asf", "h264", "hevc", "vvc")  # these do not say in which order frames are shown
_OTHERS = "mpeg,mpegts,mpegvideo,m4v,flv,dhav,ifv,ogg,mxf,ivf,obu,dv,wtv,mjpeg,mpjpeg,jpeg_pipe,png_pipe"
# Playlists and the like would make FFmpeg open other files, or the network.
_ONLY_THIS_FILE = {"format_whitelist": ",".join((*_INDEXED, *_UNORDERED, _OTHERS)), "protocol_whitelist": "none"}
_GROUP_PACKETS, _GROUP_BYTES = 3000, 32_000_000  # a longer group is cut, so that memory stays flat
_SKIPPED_BYTES = 2000


class Recording:
    def __init__(self, container: Any) -> None:
        self.container = container
        self.stream = _main_stream(container)
        self.kind: str = container.format.name.partition(",")[0]
        self.step = 1 / float(self.stream.guessed_rate or 25)
        self.size: tuple[int, int] = (self.stream.cctx.width, self.stream.cctx.height)
        check_size(self.size[0] or 1, self.size[1] or 1)
        self._packets = self._demuxed()
        self.is_unordered = bool(self.stream.cctx.has_b_frames) and not self._stamps_give_order()

    def _stamps_give_order(self) -> bool:
        """A raw stream that was wrapped in a container often has its frames stamped in the order of decoding."""
        if self.kind in _UNORDERED:
            return False
        first = list(islice(self._packets, 64))
        self._packets = chain(first, self._packets)
        return any((one.pts or 0) > (other.pts or math.inf) for one, other in pairwise(first))

    @property
    def declared_seconds(self) -> float | None:
        """The length that the file's header gives. Other kinds of file leave FFmpeg to guess it from the stamps."""
        if self.kind not in _INDEXED:
            return None
        if self.kind == "avi":  # FFmpeg shortens the duration of one that was cut off
            return float(self.stream.frames * self.stream.time_base) or None
        is_alone = len(self.container.streams) == 1
        return _length(self.stream) or (is_alone and (self.container.duration or 0) / 1e6) or None

    def groups(self, report: Report | None = None, seek: float = 0) -> Iterator[Group]:
        """Call it once. With `seek`, it may begin at a keyframe before that second, and estimate frames' numbers."""
        group: Group = []
        size = 0
        for frame in self._frames(report or (lambda _: None), seek):
            if group and (frame.packet.is_keyframe or len(group) >= _GROUP_PACKETS or size > _GROUP_BYTES):
                yield group
                group, size = [], 0
            group.append(frame)
            size += frame.packet.size
        if group:
            yield group

    def _frames(self, report: Report, seek: float) -> Iterator[Coded]:
        import av

        previous, end, declared = None, 0.0, self.declared_seconds
        try:
            for frame in self._timed_from(seek):
                if previous and frame.time > end and self._is_hole(previous, frame):
                    report(unreadable(end, frame.time))
                previous = frame
                end = max(end, frame.time + self.step)
                yield frame
        except (av.FFmpegError, OSError) as error:
            report(f"it breaks off at {end:.1f} s ({error.strerror}); the part before that is kept")
            return
        if previous and declared and end + (previous.packet.duration or 0) * self.stream.time_base < declared - 0.5:
            report(f"it breaks off at {end:.1f} s of {declared:.1f} s; the part before that is kept")

    def _is_hole(self, frame: Coded, following: Coded) -> bool:
        """Where FFmpeg had to pass over damage, both time and bytes are missing. A pause lacks only time."""
        if not following.decode_at - frame.decode_at > max(0.5, 3 * self.step):
            return False
        return (following.packet.pos or 0) - (frame.packet.pos or math.inf) > 1.2 * frame.packet.size + _SKIPPED_BYTES

    def _timed_from(self, seek: float) -> Iterator[Coded]:
        tick = self.stream.time_base
        start = None if self.stream.start_time is None else float(self.stream.start_time * tick)
        frames = timed(self._packets, self.step, start, in_order=self.kind in _UNORDERED)
        if seek <= 0 or start is None or not self._has_steady_index():
            return frames
        first = list(islice(frames, 3))
        if any(one.is_shown and abs((one.packet.pts or 0) * tick - start - one.time) > 1e-3 for one in first):
            return chain(first, frames)  # the clock needed mending from the outset
        self.container.seek(math.floor((start + seek) / tick), stream=self.stream)
        return timed(self._demuxed(), self.step, start, in_order=self.kind in _UNORDERED, resumed=True)

    def _has_steady_index(self) -> bool:
        """Only an index whose times keep rising shows that the clock never started again."""
        if self.kind == "asf" or self.is_unordered or not self.declared_seconds:
            return False
        return all(one.timestamp <= other.timestamp for one, other in pairwise(self.stream.index_entries))

    def _demuxed(self) -> Iterator[Any]:
        return (packet for packet in self.container.demux(self.stream) if packet.size)


def unreadable(start: float, end: float) -> str:
    return f"it is unreadable from {start:.1f} s to {end:.1f} s; the rest is kept"


@contextmanager
def opened(path: str) -> Iterator[Recording]:
    with needs_extra("video", "Reading video"):
        import av
    try:
        with open(path, "rb") as file, av.open(file, "r", options=_ONLY_THIS_FILE) as container:
            yield Recording(container)
    except (av.FFmpegError, OSError) as error:
        raise ImageError(f"not a readable video ({error.strerror})") from error


def _length(stream: Any) -> float:
    """In seconds, or 0 if the stream does not say."""
    if stream.duration:
        return float(stream.duration * stream.time_base)
    try:
        hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
    except ValueError:
        return 0
    return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * stream.time_base)


def _main_stream(container: Any) -> Any:
    """The largest of the streams that run for most of the file, and so not a cover or a preview."""
    from av.stream import Disposition

    streams = [
        stream
        for stream in container.streams.video
        if stream.cctx and Disposition.attached_pic not in stream.disposition
    ]
    if not streams:
        raise ImageError("it has no video stream that can be decoded")
    longest = max(map(_length, streams))
    return max(
        streams,
        key=lambda stream: (
            _length(stream) >= longest / 2,
            stream.cctx.name not in ("mjpeg", "png"),
            stream.cctx.width * stream.cctx.height,
        ),
    )
