"""Says where a video's picture has changed since someone last looked at it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from reid_sdk.core.boxes import grown, shared_areas, sizes

_LEAST_CHANGE, _SURE_CHANGE = 8, 40  # in levels of 255, after shrinking has averaged most of the noise away
_STRONG_BY = 16  # shadows and reflections seldom pass the limit by so much
_BLOCKS = 6
_SOLID = np.ones((3, 2), np.uint8)  # in cells: rain and noise are thinner
_NEARBY = np.ones((7, 5), np.uint8)
_LEAST_HEIGHT = 9  # in cells, of which `_NEARBY` adds four: a lower change is left to grow
_SUDDEN_LIGHT = 1.4
_BLACK = (16, 128, 128)
_RESTLESS_AFTER, _RESTLESS_LOOK_SECONDS, _RESTLESS_FORGOTTEN_SECONDS = 8, 10, 70
_LARGEST_RESTLESS = 0.06  # of the frame's longer side
_MOST_RESTLESS = 64


def glance(frame: Any) -> np.ndarray:
    """A decoded frame as a small YUV picture, with no colour conversion. Each of its cells is 2 or 4 pixels wide."""
    from av.video.reformatter import VideoReformatter

    if frame.format.name not in ("yuv420p", "yuvj420p"):
        frame = VideoReformatter().reformat(frame, format="yuv420p", threads=1)
    planes = [
        np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]
        for plane in frame.planes
    ]
    planes[0] = _halved(planes[0], planes[1].shape)
    if max(frame.width, frame.height) > 640:
        planes = [_halved(plane, (max(len(plane) // 2, 1), max(plane.shape[1] // 2, 1))) for plane in planes]
    return np.array(planes)


def _halved(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_LINEAR)  # by half, that is the mean of four


def _unrest(change: np.ndarray) -> int:
    """The strongest change that is found nearly all over the picture, as noise and rain are, and people are not."""
    bands = np.array([band.max(axis=0, initial=0) for band in np.array_split(change, _BLOCKS)])
    peaks = np.sort([block.max(axis=1, initial=0) for block in np.array_split(bands, _BLOCKS, axis=1)], axis=None)
    return int(peaks[len(peaks) // 3])


@dataclass
class _Spot:
    """A small place that may keep changing while going nowhere, such as a burnt-in clock or a flag.

    After a few looks it rests: for a while, a change there counts only along with a change elsewhere.
    """

    box: np.ndarray
    looks: int
    looked_at: float

    def is_resting(self, time: float) -> bool:
        return self.looks >= _RESTLESS_AFTER and time - self.looked_at < _RESTLESS_LOOK_SECONDS


class Motion:
    """Each cell is compared with how it was when it last counted as changed, so that slow movement adds up."""

    def __init__(self) -> None:
        self._known = np.zeros((3, 0, 0), np.uint8)
        self._spots: list[_Spot] = []

    def would_notice(self, view: np.ndarray, time: float) -> bool:
        relit = self._relit(view)
        return relit is None or any(not self._is_resting(box, time) for box in self._changed(relit))

    def notice(self, view: np.ndarray, time: float) -> np.ndarray | None:
        """Boxes around what changed in a glance, as shares of its sides, with 1 after those that changed strongly.

        None if it is another picture altogether.
        """
        if (relit := self._relit(view)) is None:
            self._known, self._spots = view.copy(), []
            return None
        changed = self._changed(relit)
        if all(self._is_resting(box, time) for box in changed):
            changed = changed[:0]
        for box in changed:
            left, top, right, bottom = box[:4]
            self._known[:, top:bottom, left:right] = relit[:, top:bottom, left:right]
            self._count_look(box, time)
        return changed / (*view.shape[:0:-1] * 2, 1)

    def _relit(self, view: np.ndarray) -> np.ndarray | None:
        """As it would look in the light of the known picture. None if the two cannot be compared."""
        if view.shape != self._known.shape:
            return None
        then, now = ((picture[0, ::8, ::8] - float(_BLACK[0])).clip(8) for picture in (self._known, view))
        gain = float(np.median(then / now))
        if not 1 / _SUDDEN_LIGHT < gain < _SUDDEN_LIGHT:
            return None
        planes = zip(view, _BLACK, strict=True)
        return np.array([cv2.addWeighted(plane, gain, plane, 0, black * (1 - gain)) for plane, black in planes])

    def _changed(self, view: np.ndarray) -> np.ndarray:
        change = cv2.absdiff(view.reshape(3, -1), self._known.reshape(3, -1)).max(axis=0).reshape(view.shape[1:])
        limit = min(max(_LEAST_CHANGE, _unrest(change)), _SURE_CHANGE)
        solid = cv2.erode((change > limit).view(np.uint8), _SOLID, borderValue=0)
        least_height = _LEAST_HEIGHT if limit < _SURE_CHANGE / 2 else 0  # in rain, only part of a person stands out
        outlines, _ = cv2.findContours(cv2.dilate(solid, _NEARBY), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return np.array(
            [
                (x, y, x + width, y + height, change[y : y + height, x : x + width].max() > limit + _STRONG_BY)
                for x, y, width, height in map(cv2.boundingRect, outlines)
                if height >= least_height
            ],
            int,
        ).reshape(-1, 5)

    def _spot_around(self, box: np.ndarray) -> _Spot | None:
        if not self._spots:
            return None
        inside = shared_areas(box[None], np.array([spot.box for spot in self._spots]))[0] == sizes(box).prod()
        return max((self._spots[place] for place in np.flatnonzero(inside)), key=lambda spot: spot.looks, default=None)

    def _is_resting(self, box: np.ndarray, time: float) -> bool:
        spot = self._spot_around(box)
        return spot is not None and spot.is_resting(time)

    def _count_look(self, box: np.ndarray, time: float) -> None:
        self._spots = [spot for spot in self._spots if time - spot.looked_at < _RESTLESS_FORGOTTEN_SECONDS]
        if spot := self._spot_around(box):
            spot.looks, spot.looked_at = spot.looks + 1, time
        elif sizes(box).max() <= _LARGEST_RESTLESS * max(self._known.shape):
            self._spots.sort(key=lambda spot: (spot.looks < _RESTLESS_AFTER, -spot.looked_at))
            self._spots[_MOST_RESTLESS:] = []
            self._spots.append(_Spot(grown(box, 2), 1, time))
