"""Tells a scene from a crop, and finds the people in a scene."""

import numpy as np

from reid_sdk.extraction.windows import can_be_described, find_people_tiled
from reid_sdk.media.crops import Crop
from reid_sdk.plugin.detector import Detector
from reid_sdk.profiles.registry import Registry

_SMALLEST_PHOTO = 160
_LARGEST_CROP = 480  # in width: a picture wider than this is a photo, however narrow its shape
_WIDEST_CROP = 0.8
_NARROWEST_PHOTO = 0.54  # a phone held upright is 9:16
_FILLED = 0.7  # the share of a crop's height that its person takes up
_BYSTANDER = 0.6  # the height, beside the subject's, below which someone is only in the background


def is_photo_sized(picture: np.ndarray) -> bool:
    """Whether it is too large or too wide to be taken for a person's crop without a look."""
    height, width = picture.shape[:2]
    return bool(width > _LARGEST_CROP or width >= max(_SMALLEST_PHOTO, _NARROWEST_PHOTO * height))


def needs_detector(registry: Registry, picture: np.ndarray) -> bool:
    """Whether the detector is to say who is in a picture that nobody has called a crop or a scene."""
    return is_photo_sized(picture) and registry.has_detector


def fills(picture: np.ndarray, box: np.ndarray) -> bool:
    """Whether the picture is already a crop of the person in this box."""
    height, width = picture.shape[:2]
    return bool(box[3] - box[1] >= _FILLED * height and width <= _WIDEST_CROP * height)


def is_scene(crop: Crop, labels: np.ndarray) -> bool:
    """A guess without a detector: a photo is a scene if it is wide, or if no one person fills it."""
    height, width = crop.image.shape[:2]
    if width < max(_SMALLEST_PHOTO, _NARROWEST_PHOTO * height):
        return False
    rows = np.count_nonzero(labels, axis=1) >= 2
    return bool(width > _WIDEST_CROP * height or rows.mean() < _FILLED)


def shows_one_person(registry: Registry, crop: Crop, labels: np.ndarray) -> bool:
    """Whether a query's photo has one clear subject, who fills it."""
    if needs_detector(registry, crop.image) and len(boxes := find_people(registry.detector, crop.image)):
        heights = boxes[:, 3] - boxes[:, 1]
        return fills(crop.image, boxes[heights.argmax()]) and np.sum(heights > _BYSTANDER * heights.max()) == 1
    return not is_scene(crop, labels)


def find_people(detector: Detector, frame: np.ndarray) -> np.ndarray:
    """(people, 5) boxes and confidences, inside the frame and ordered left to right."""
    found = find_people_tiled(detector, frame)
    return found[can_be_described(found)]
