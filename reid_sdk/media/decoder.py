"""Decodes timed packets, pairs each frame with its time, and reports what was lost to damage."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from reid_sdk.errors import ImageError
from reid_sdk.media.clock import Coded
from reid_sdk.media.decoded import Decoded
from reid_sdk.media.recording import Recording, Report, unreadable

_MOST_UNDER_WAY = 128  # no decoder holds on to so many frames


class Decoder:
    """Feed it packets from a keyframe on. Call `drain` at the end, and before leaving any packets out."""

    def __init__(self, recording: Recording, rotate: int = 0, report: Report | None = None, threads: int = 1) -> None:
        if rotate not in (0, 90, 180, 270):
            raise ImageError(f"rotate must be 0, 90, 180 or 270 degrees, not {rotate!r}")
        self._recording, self._rotate, self._report = recording, rotate, report or (lambda _: None)
        self._declared_shape = float(recording.stream.sample_aspect_ratio or 0)
        self._codec = recording.stream.cctx
        self._codec.thread_type, self._codec.thread_count = "AUTO", min(threads, 16)
        # Where two packets make one interlaced frame, or the order is unknown, no packet can be left out alone.
        self.can_leave_out = self._codec.field_order <= 1 and not recording.is_unordered
        self._under_way: dict[int, Coded] = {}
        self._recent: deque[int] = deque(maxlen=16)
        self._first: int | None = None
        self._slot: int | None = None
        self._lost: list[float] = []  # of a stretch, the first time and the latest
        self._smeared: list[float] = []
        self._failed = self._lacks_keyframe = False

    def decode(self, coded: Coded, wanted: bool = True) -> Iterator[Decoded]:
        """The frames that are ready. A frame that is not wanted is decoded only if others depend on it."""
        if self._first is None:
            self._first = coded.number if coded.packet.is_keyframe else -1
        if coded.number < self._first:  # shown before the keyframe, it leans on packets that were left out
            return iter([])
        wanted = wanted or not self.can_leave_out or coded.packet.is_keyframe
        if wanted and coded.is_shown:
            self._under_way[coded.number] = coded
        if len(self._under_way) > _MOST_UNDER_WAY:
            self._lose(next(iter(self._under_way)))
        if coded.number == 0 and self._slot is None:
            self._slot = -1
        self._codec.skip_frame = "DEFAULT" if wanted else "NONREF"
        coded.packet.pts, coded.packet.dts = coded.number, None  # the frame comes back with its number
        return self._frames_from(coded.packet)

    def drain(self) -> Iterator[Decoded]:
        if self._first is None:
            return
        yield from self._frames_from(None)
        self._codec.flush_buffers()
        for number in sorted(self._under_way):
            self._lose(number)
        if self._lost:
            self._end_loss(self._lost[-1] + self._recording.step)
        if self._smeared:
            self._end_smear(self._smeared[-1] + self._recording.step)
        self._recent.clear()
        self._slot = self._first = None
        self._lacks_keyframe = False

    def _frames_from(self, packet: Any) -> Iterator[Decoded]:
        import av

        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            frames, self._failed = [], True
        return iter([decoded for frame in frames if (decoded := self._paired(frame))])

    def _paired(self, frame: Any) -> Decoded | None:
        if frame.pts is None or frame.pts < 0:
            return None
        number = self._place_of(frame) if self._recording.is_unordered else frame.pts
        if number is None:
            return None
        for earlier in sorted(other for other in self._under_way if other < number):
            self._lose(earlier)
        if frame.key_frame:
            self._lacks_keyframe = False
        if number not in self._under_way:
            return None
        if self._lacks_keyframe:  # the decoder paints such frames on top of whatever it saw last
            self._lose(number)
            return None
        coded = self._under_way.pop(number)
        if self._lost:
            self._end_loss(coded.time)
        if frame.key_frame:
            self._end_smear(coded.time)
        if frame.is_corrupt or self._smeared:
            self._smeared[1:] = [coded.time]
        is_as_declared = (frame.width, frame.height) == self._recording.size
        shape = (is_as_declared and self._declared_shape) or float(self._codec.sample_aspect_ratio or 1)
        return Decoded(number, coded.time, frame, shape, self._rotate)

    def _place_of(self, frame: Any) -> int | None:
        """Frames take the times in turn, as they come out. Each keyframe sets the count right."""
        if frame.key_frame:
            self._slot = frame.pts + sum(earlier > frame.pts for earlier in self._recent)
        elif self._slot is not None:
            self._slot += 1
        self._recent.append(frame.pts)
        return self._slot

    def _lose(self, number: int) -> None:
        coded = self._under_way.pop(number)
        self._lost[1:] = [coded.time]
        self._lacks_keyframe |= coded.packet.is_keyframe and self._failed

    def _end_loss(self, time: float) -> None:
        if self._failed or len(self._lost) > 1:  # some codecs have a packet with no frame now and then
            self._report(unreadable(self._lost[0], time))
        self._lost, self._failed = [], False

    def _end_smear(self, time: float) -> None:
        if self._smeared:
            self._report(f"it is damaged from {self._smeared[0]:.1f} s to {time:.1f} s; people there may be missed")
        self._smeared = []
