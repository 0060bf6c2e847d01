"""Drawn people who walk across a drawn street, and a detector for them that needs no model."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from reid_sdk.demo.people import OUTFITS
from reid_sdk.figures import Rgb, draw_figure
from reid_sdk.plugin.detector import Detector
from reid_sdk.profiles.registry import Registry

WIDTH, HEIGHT = 640, 360
_SPEED = 130  # pixels a second
HEADWAY = 2.0  # seconds between one walker and the next
_FIGURE_WIDTH, _FIGURE_HEIGHT, _FIGURE_TOP = 128, 256, 84
_MARGIN = 6  # around a figure, as detectors leave
# No figure wears these, which is how the detector tells the two apart.
_WALL, _PAVEMENT, _WINDOW = _SCENERY = (170, 190, 204), (122, 140, 154), (206, 226, 238)
_TOLERANCE = 10
_LEAST_AREA = 5000


class Stage:
    """`walkers` are places in `OUTFITS`, in the order in which they pass. `seed` sets street and direction."""

    def __init__(self, walkers: Sequence[int], seed: int) -> None:
        outfits = list(OUTFITS.values())
        self._figures = [draw_figure(outfits[walker], seed=walker) for walker in walkers]
        self._goes_left = seed % 2 == 1
        self.seconds = (len(walkers) - 1) * HEADWAY + (WIDTH + _FIGURE_WIDTH) / _SPEED
        self._street = np.full((HEIGHT, WIDTH, 3), _WALL, np.uint8)
        self._street[230:] = _PAVEMENT
        for left in range(30, WIDTH, 110 + 25 * seed):
            self._street[30 : 120 + 20 * seed, left : left + 70] = _WINDOW

    def frame(self, time: float) -> np.ndarray:
        wide = cv2.copyMakeBorder(self._street, 0, 0, _FIGURE_WIDTH, _FIGURE_WIDTH, cv2.BORDER_REPLICATE)
        for place, (picture, labels) in enumerate(self._figures):
            walked = round((time - place * HEADWAY) * _SPEED)
            if 0 <= walked <= WIDTH + _FIGURE_WIDTH:
                left = WIDTH + _FIGURE_WIDTH - walked if self._goes_left else walked
                top = _FIGURE_TOP + round(3 * np.sin(walked / 12))
                np.copyto(
                    wide[top : top + _FIGURE_HEIGHT, left : left + _FIGURE_WIDTH], picture, where=labels[..., None] > 0
                )
        return np.ascontiguousarray(wide[:, _FIGURE_WIDTH:-_FIGURE_WIDTH])


def _is_near(frame: np.ndarray, colour: Rgb) -> np.ndarray:
    return cv2.inRange(frame, np.subtract(colour, _TOLERANCE), np.add(colour, _TOLERANCE)) > 0


class FigureFinder(Detector):
    """Finds whoever is wholly in view on the drawn street. Other pictures go to the usual detector, if it is here."""

    name = "figures"

    @cached_property
    def _usual(self) -> Registry:
        return Registry()

    def detect(self, frame: np.ndarray) -> np.ndarray:
        is_scenery = np.any([_is_near(frame, colour) for colour in _SCENERY], axis=0)
        if is_scenery.mean() < 0.5:
            return self._usual.detector.detect(frame) if self._usual.has_detector else np.zeros((0, 5))
        solid = cv2.morphologyEx((~is_scenery).view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5)))  # drops blurred edges
        joined = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((9, 9)))
        return np.array(
            [
                (left - _MARGIN, top - _MARGIN, left + width + _MARGIN, top + height + _MARGIN, 0.9)
                for left, top, width, height, area in cv2.connectedComponentsWithStats(joined)[2][1:]
                if area >= _LEAST_AREA and left > 0 and left + width < frame.shape[1]
            ]
        )
