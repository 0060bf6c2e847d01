"""Tells a scene from a crop, and finds the people in a scene."""

import numpy as np

from reid_sdk.errors import blame
from reid_sdk.media.crops import Crop
from reid_sdk.plugin.detector import Detector

_SMALLEST_PERSON = (8, 24)
_SMALLEST_SCENE = 160
_WIDEST_CROP = 0.8
_NARROWEST_SCENE = 0.54  # a phone held upright is 9:16


def is_scene(crop: Crop, labels: np.ndarray) -> bool:
    """A picture is a scene if it is wide, or if it is shaped like a photo and no one person fills it."""
    height, width = crop.image.shape[:2]
    if width < _SMALLEST_SCENE or width < _NARROWEST_SCENE * height:
        return False
    if width > _WIDEST_CROP * height:
        return True
    rows = np.count_nonzero(labels, axis=1) >= 2
    return bool(rows.mean() < 0.7)


def find_people(detector: Detector, frame: np.ndarray) -> np.ndarray:
    """(people, 5) boxes and confidences, inside the frame and ordered left to right."""
    with blame(f"The {detector}"):
        found = np.array(detector.detect(np.ascontiguousarray(frame)), np.float32)
        if found.size and (found.ndim != 2 or found.shape[1] != 5 or not np.isfinite(found).all()):
            raise ValueError(f"it must return finite rows of x1, y1, x2, y2 and confidence, not shape {found.shape}")
    found = found.reshape(-1, 5)
    found[:, :4] = np.rint(found[:, :4]).clip(0, frame.shape[1::-1] * 2)
    found = found[(found[:, 2:4] - found[:, :2] >= _SMALLEST_PERSON).all(axis=1)]
    return found[np.argsort(found[:, 0] + found[:, 2], kind="stable")]
