"""Gives every packet of a video its true time, without decoding it, whatever the recorder's clock did."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

_JITTER_STEPS = 1.5  # a stamp this near to where it was expected is taken as it is
_NEAR_SECONDS = 0.5
_LONE_JUMP_SECONDS = 60  # the first or last frame is not believed if it lies this far from the rest
_LOOK_AHEAD = 32
_DEEPEST_REORDERING = 16


@dataclass(slots=True)
class Coded:
    """One frame before it is decoded. `number` counts frames in the order of showing."""

    packet: Any
    decode_at: float
    show_at: float
    time: float = math.nan
    number: int = -1

    @property
    def is_shown(self) -> bool:
        """An edited file may begin with frames that only serve to decode the others."""
        return self.time >= 0


def timed(
    packets: Iterable[Any], step: float, start: float | None, *, in_order: bool = False, resumed: bool = False
) -> Iterator[Coded]:
    """The packets in their own order, with times that rise in the order of showing.

    `step` is the usual seconds between frames, and `start` the stamp that the file claims to begin at. `in_order`
    ignores the stamps for showing. `resumed` is for packets from the middle of a file, whose `start` is known.
    """
    stamped = _stamped(packets, step, in_order)
    return _numbered(_mended(stamped, step, resumed), step, start, resumed)


def _stamped(packets: Iterable[Any], step: float, in_order: bool) -> Iterator[Coded]:
    decode_at, tick = -step, 0.0
    for packet in packets:
        tick = tick or float(packet.time_base)
        dts, pts = packet.dts, packet.pts
        if dts is not None:
            decode_at = dts * tick
        elif pts is None or in_order:
            decode_at += step
        else:  # Matroska stamps only the showing, and FFmpeg needs a few packets to work out the rest
            decode_at = math.nan
        yield Coded(packet, decode_at, decode_at if pts is None or in_order else pts * tick)


def _mended(frames: Iterator[Coded], step: float, resumed: bool) -> Iterator[Coded]:
    """A clock that starts again is carried on, and stamps that stray and come back are put in line. Pauses stay."""
    ahead = deque(islice(frames, _LOOK_AHEAD))
    last: float | None = None
    shift = delay = 0.0
    is_second = False
    while ahead:
        frame = ahead.popleft()
        ahead.extend(islice(frames, 1))
        if math.isnan(frame.decode_at):
            frame.show_at += shift
            yield frame
            continue
        if abs(frame.show_at - frame.decode_at) > _NEAR_SECONDS and _is_shown_out_of_place(frame, ahead):
            frame.show_at = frame.decode_at + delay
        delay, stamp = frame.show_at - frame.decode_at, frame.decode_at
        if last is not None and _is_jump(jump := stamp - last, step):
            is_lone = (is_second or not ahead) and jump > max(_LONE_JUMP_SECONDS, 100 * step)
            if return_ := _return_from_straying(last, [frame, *ahead], step):
                stamp = last + return_
            elif jump < 0 or is_lone:
                shift += step - jump
        is_second, last = last is None and not resumed, stamp
        frame.decode_at, frame.show_at = stamp + shift, stamp + shift + delay
        yield frame


def _is_jump(seconds: float, step: float) -> bool:
    return abs(seconds - step) > _JITTER_STEPS * step


def _is_shown_out_of_place(frame: Coded, ahead: Sequence[Coded]) -> bool:
    """A frame is shown once it is decoded, and before those that are decoded much later."""
    latest = max((other.show_at for other in ahead), default=frame.decode_at)
    slack = 0 if len(ahead) > _DEEPEST_REORDERING and latest > frame.decode_at else _LONE_JUMP_SECONDS
    return not frame.decode_at <= frame.show_at <= max(latest, frame.decode_at) + slack


def _return_from_straying(last: float, frames: list[Coded], step: float) -> float | None:
    """If the stamps jump back to where they left off, the seconds between the frames that strayed."""
    away = frames[0].decode_at - last
    for count, (before, after) in enumerate(pairwise(frames), 2):
        back, passed = after.decode_at - before.decode_at, after.decode_at - last
        if back * away < 0 and _is_jump(back, step) and 0 < passed <= 2 * count * step + _NEAR_SECONDS:
            return passed / count
    return None


def _numbered(frames: Iterator[Coded], step: float, start: float | None, resumed: bool) -> Iterator[Coded]:
    origin = start if resumed else None
    number, latest = -1, -1.0
    waiting: deque[Coded] = deque()
    for read, shown in _in_both_orders(frames):
        waiting.extend(read)
        for frame in shown:
            if frame.packet.is_discard:
                frame.time = -1
                continue
            if origin is None:
                origin = start if start is not None and abs(start - frame.show_at) < _NEAR_SECONDS else frame.show_at
            frame.time = round(frame.show_at - origin, 3)
            if frame.is_shown:
                frame.time = latest = frame.time if frame.time > latest else round(latest + 0.001, 3)
                frame.number = number = round(frame.time / step) if resumed and number < 0 else number + 1
        while waiting and not math.isnan(waiting[0].time):
            yield waiting.popleft()


def _in_both_orders(frames: Iterator[Coded]) -> Iterator[tuple[list[Coded], list[Coded]]]:
    """Each frame as it is read, with the frames whose turn to be shown has come."""
    unshown: list[tuple[float, int, Coded]] = []
    for place, frame in enumerate(frames):
        heapq.heappush(unshown, (frame.show_at, place, frame))
        shown = []
        while unshown and (unshown[0][0] <= frame.decode_at or len(unshown) > _DEEPEST_REORDERING):
            shown.append(heapq.heappop(unshown)[2])
        yield [frame], shown
    yield [], [frame for _, _, frame in sorted(unshown)]
