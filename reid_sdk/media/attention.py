"""Decides, from how each sampled frame has changed, whether and where it deserves a look."""

import math
from dataclasses import dataclass, field

import numpy as np

from reid_sdk.core.boxes import shared_areas
from reid_sdk.media.decoded import Decoded
from reid_sdk.media.motion import Motion, glance

_WHOLE_FRAME, _NOWHERE = np.array([[0.0, 0.0, 1.0, 1.0]]), np.zeros((0, 4))
_LOOK_AGAIN_SECONDS = 1.0  # the detector may miss someone in the very frame in which they stop
_TRAIL_SECONDS = 30
_LOOK_ANYWAY_SECONDS, _SURVEY_SECONDS = 60, 300


@dataclass(frozen=True)
class Sample:
    """Boxes are shares of the upright frame's sides. There is no `frame` if there is no need to look."""

    time: float
    frame: Decoded | None = None
    changed: np.ndarray = field(default_factory=_NOWHERE.copy)
    look_closer_at: np.ndarray = field(default_factory=_NOWHERE.copy)
    is_survey: bool = False
    """Whether to look closely everywhere, for people who were there all along."""


class Attention:
    def __init__(self, look_always: bool) -> None:
        self.motion = Motion()
        self.changed_at = -math.inf
        self._look_always = look_always
        self._looked_at = self._surveyed_at = -math.inf
        self._trails = np.zeros((0, 5))  # where each moving thing last changed the picture, and when

    def is_due(self, time: float) -> bool:
        return time - self._looked_at >= _LOOK_ANYWAY_SECONDS or time - self.changed_at <= _LOOK_AGAIN_SECONDS

    def sample(self, frame: Decoded) -> Sample:
        time, changed = frame.time, self.motion.notice(glance(frame.frame), frame.time)
        if changed is None or len(changed):
            self.changed_at = time
        if not (self._look_always or self.is_due(time)):
            return Sample(time)
        self._looked_at = time
        if changed is None:
            return self._everywhere(frame)
        changed, is_strong = frame.upright_boxes(changed[:, :4]), changed[:, 4] > 0
        trails = self._trails[time - self._trails[:, 4] <= _TRAIL_SECONDS]
        touching = shared_areas(changed, trails) > 0
        # Someone who moves slowly makes only faint changes, but makes them where they arrived.
        fresh = np.insert(changed, 4, time, axis=1)[is_strong | touching.any(axis=1)]
        self._trails = np.vstack([fresh, trails[~touching.any(axis=0)]])
        recent = self._trails[time - self._trails[:, 4] <= _LOOK_AGAIN_SECONDS, :4]
        return Sample(time, frame, changed, recent, self._starts_survey(time, _SURVEY_SECONDS))

    def _everywhere(self, frame: Decoded) -> Sample:
        return Sample(frame.time, frame, _WHOLE_FRAME, _NOWHERE, self._starts_survey(frame.time, _LOOK_AGAIN_SECONDS))

    def _starts_survey(self, time: float, interval: float) -> bool:
        if is_due := time - self._surveyed_at >= interval:
            self._surveyed_at = time
        return is_due
