"""Where one person is in each moment of a clip. A gallery keeps only a few of a track's boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reid_sdk.core.boxes import centres, sizes

_LOST_AFTER_SECONDS = 1.5
_REACH, _SPEED = 0.3, 1.2  # in body heights: at once, and in each second
_LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Glance:
    """The people whom the detector found at one time, and how like the wanted person each looks."""

    time: float
    boxes: np.ndarray
    likeness: np.ndarray


class Route:
    """From the stored boxes, which are sure, outwards through the detections that continue them."""

    def __init__(self, stored: dict[float, Sequence[int]], glances: Sequence[Glance]) -> None:
        known = {time: np.array(box, float) for time, box in stored.items()}
        self.others = {glance.time: glance.boxes for glance in glances}
        for start in stored:
            # Each glance is reached from the stored box that is nearest to it in time.
            own = [one for one in glances if min(stored, key=lambda time: abs(time - one.time)) == start]
            for side in ([one for one in own if one.time >= start], [one for one in own[::-1] if one.time < start]):
                known |= self._walk(start, known[start], side)
        self._times = np.array(sorted(known))
        self._boxes = np.array([known[time] for time in self._times])

    def _walk(self, time: float, box: np.ndarray, glances: Sequence[Glance]) -> dict[float, np.ndarray]:
        found = {}
        for glance in glances:
            if (elapsed := abs(glance.time - time)) > _LOST_AFTER_SECONDS:
                break
            reach = sizes(box)[1] * (_REACH + _SPEED * elapsed)
            strayed = np.linalg.norm(centres(glance.boxes) - centres(box), axis=1) / reach
            costs = np.where((strayed < 1) & (glance.likeness > _LEAST_LIKENESS), strayed / 4 - glance.likeness, np.inf)
            if np.isfinite(costs).any():
                time, box = glance.time, glance.boxes[costs.argmin()]
                found[time], self.others[time] = box, np.delete(glance.boxes, costs.argmin(), axis=0)
        return found

    def box_at(self, time: float, slack: float) -> tuple[int, int, int, int] | None:
        """None more than `slack` seconds before or after the times at which they were seen."""
        if not self._times[0] - slack <= time <= self._times[-1] + slack:
            return None
        left, top, right, bottom = (round(np.interp(time, self._times, side)) for side in self._boxes.T)
        return left, top, right, bottom
