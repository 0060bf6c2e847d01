"""The detector contract: how people are found in a scene."""

import numpy as np

from reid_sdk.plugin.component import Component


class Detector(Component):
    kind = "detector"

    def is_ready(self) -> bool:
        """Whether it can run with no download. Only then is it asked about photos that nobody said to detect in."""
        return True

    @property
    def input_side(self) -> int:
        """The side, in pixels, to which it shrinks a frame. Much larger frames are also shown to it in parts."""
        return 640

    def detect(self, frame: np.ndarray) -> np.ndarray:
        """An RGB frame to (people, 5) rows of x1, y1, x2, y2 in pixels, and a confidence."""
        raise NotImplementedError("it has no detect method")
