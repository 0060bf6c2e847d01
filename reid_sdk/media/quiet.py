"""Tells, with almost no decoding, which groups of packets may show nothing happening."""

from collections import deque
from itertools import zip_longest
from statistics import median

import numpy as np

from reid_sdk.media.motion import glance
from reid_sdk.media.recording import Group, Recording

_BYTES_OF_A_PERSON = 150  # the least that a small figure adds to a second of video by moving
_EMPTY_PACKET_BYTES, _PIXELS_TO_A_BYTE = 40, 10_000  # about twice what it takes to say "as before"
_GROUPS_REMEMBERED = 5


class QuietSizes:
    """Learns how many bytes this video spends on each second after a keyframe while nothing moves."""

    def __init__(self) -> None:
        self._quiet: deque[list[int]] = deque(maxlen=_GROUPS_REMEMBERED)
        self._unjudged: deque[tuple[float, float, list[int]]] = deque()

    def decoding(self, group: Group) -> None:
        self._unjudged.append((group[0].time, max(coded.time for coded in group), _bytes_by_second(group)))

    def seen(self, time: float, changed_at: float) -> None:
        """Frames up to `time` have been compared, and the last change in them was at `changed_at`."""
        while self._unjudged and self._unjudged[0][1] <= time:
            start, _, load = self._unjudged.popleft()
            if changed_at < start:
                self._quiet.append(load)

    def fit(self, group: Group) -> bool:
        usual = [median(load) for load in zip_longest(*self._quiet, fillvalue=0)]
        seconds = zip_longest(_bytes_by_second(group), usual, fillvalue=0)
        return bool(usual) and all(size < limit + _BYTES_OF_A_PERSON for size, limit in seconds)


def _bytes_by_second(group: Group) -> list[int]:
    seconds = [min(int(abs(coded.time - group[0].time)), len(group)) for coded in group[1:]]
    return np.bincount(np.array(seconds, int), [coded.packet.size for coded in group[1:]]).astype(int).tolist()


class Scout:
    """Decodes keyframes on their own. It may be used from several threads at once."""

    def __init__(self, recording: Recording) -> None:
        codec = recording.stream.cctx
        self._name, self._extradata, self._size = codec.name, codec.extradata, recording.size
        self._small = _EMPTY_PACKET_BYTES + codec.width * codec.height / _PIXELS_TO_A_BYTE

    def glance_if_sparse(self, group: Group) -> np.ndarray | None:
        """None unless its packets are nearly empty. Noise or a constant bit rate fills them, and may hide people."""
        import av

        key, *others = (coded.packet for coded in group)
        if not key.is_keyframe or not others or median(packet.size for packet in others) > self._small:
            return None
        try:
            codec = av.VideoCodecContext.create(self._name, "r")
            codec.extradata, (codec.width, codec.height), codec.thread_count = self._extradata, self._size, 1
            frames = [*codec.decode(key), *codec.decode(None)]
        except av.FFmpegError:
            return None
        return glance(frames[0]) if frames and frames[0].key_frame and not frames[0].is_corrupt else None
