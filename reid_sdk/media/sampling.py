"""Goes through a video at a few frames a second, and decodes no more of it than it must."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from reid_sdk._support.parallel import thread_map
from reid_sdk.errors import ImageError
from reid_sdk.media.attention import Attention, Sample
from reid_sdk.media.decoded import Decoded
from reid_sdk.media.decoder import Decoder
from reid_sdk.media.quiet import QuietSizes, Scout
from reid_sdk.media.recording import Group, Report, opened
from reid_sdk.media.video import Pace

_MOST_SCOUTS = 4


def samples_of(
    path: str,
    fps: float,
    threads: int = 1,
    *,
    rotate: int = 0,
    report: Report | None = None,
    start: float = 0.0,
    skip_quiet: bool = True,
) -> Iterator[Sample]:
    """A sample for each 1/fps of a second from `start` on. Without `skip_quiet`, every one comes with its frame."""
    with opened(path) as recording:
        sampler = _Sampler(Decoder(recording, rotate, report, threads), fps, start, skip_quiet)
        groups = recording.groups(report)
        # Frames that take their times in turn can be timed only if none was left out before them.
        if not recording.is_unordered:
            groups = _from_keyframe_before(start, groups)
        if skip_quiet and not recording.is_unordered:
            scout = Scout(recording)
            scouted = thread_map(lambda one: (one, scout.glance_if_sparse(one)), groups, min(threads, _MOST_SCOUTS))
        else:
            scouted = ((group, None) for group in groups)
        yield from sampler.samples(scouted)
    if not sampler.has_decoded:
        raise ImageError("the video has no readable frames")


def _from_keyframe_before(start: float, groups: Iterator[Group]) -> Iterator[Group]:
    held: list[Group] = []
    for group in groups:
        if not group[0].packet.is_keyframe or not 0 <= group[0].time <= start:
            return chain(held, [group], groups)
        held = [group]
    return iter(held)


class _Sampler:
    def __init__(self, decoder: Decoder, fps: float, start: float, skip_quiet: bool) -> None:
        self.has_decoded = False
        self._decoder, self._attention, self._sizes = decoder, Attention(look_always=not skip_quiet), QuietSizes()
        # Packets are chosen ahead of decoding, and frames again after it, in case a chosen one is lost.
        self._packet_pace, self._frame_pace = Pace(fps, start), Pace(fps, start)

    def samples(self, scouted: Iterable[tuple[Group, np.ndarray | None]]) -> Iterator[Sample]:
        """A group is passed over if it is no larger than quiet ones, and the keyframes at both ends show no change."""
        doubtful: Group = []
        for group, keyframe in scouted:
            is_unchanged = keyframe is not None and not self._attention.motion.would_notice(keyframe, group[0].time)
            if doubtful:
                yield from self._pass_over(doubtful) if is_unchanged else self._decode(doubtful)
            if is_unchanged and self._sizes.fit(group) and not self._attention.is_due(group[0].time):
                doubtful = group
            else:
                doubtful = []
                yield from self._decode(group)
        if doubtful:
            yield from self._decode(doubtful)
        yield from self._sampled(self._decoder.drain())

    def _decode(self, group: Group) -> Iterator[Sample]:
        self._sizes.decoding(group)
        wanted = self._wanted_times(group)
        for coded in group:
            yield from self._sampled(self._decoder.decode(coded, coded.time in wanted))

    def _pass_over(self, group: Group) -> Iterator[Sample]:
        yield from self._sampled(self._decoder.drain())
        yield from (Sample(time) for time in self._wanted_times(group) if self._frame_pace.takes(time))

    def _wanted_times(self, group: Group) -> list[float]:
        return [time for time in sorted(coded.time for coded in group) if self._packet_pace.takes(time)]

    def _sampled(self, frames: Iterable[Decoded]) -> Iterator[Sample]:
        for frame in frames:
            self.has_decoded = True
            if self._frame_pace.takes(frame.time):
                yield self._attention.sample(frame)
                self._sizes.seen(frame.time, self._attention.changed_at)
