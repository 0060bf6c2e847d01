"""Finds and describes the people in one sampled frame of video."""

from dataclasses import dataclass, field, replace

import numpy as np

from reid_sdk.core.boxes import areas, shared_areas, sizes
from reid_sdk.extraction.descriptor import Descriptor, bare_descriptors
from reid_sdk.extraction.photos import features_of
from reid_sdk.extraction.windows import can_be_described, find_people_moving, find_people_tiled
from reid_sdk.extractor import Extractor
from reid_sdk.media.attention import Sample
from reid_sdk.media.crops import Crop, cut
from reid_sdk.scoring.photos import photo_keys

_LONE_CONFIDENCE = 0.6  # a detection that no other frame confirms must be this sure, upright and wholly in view
_PLACE_HEIGHT = 1000


@dataclass(frozen=True)
class Shot:
    """`place` is the box in thousandths of the frame's height, and so holds if the frame's size changes.

    Few shots are stored. So until `in_full` is called, `person` has only what tracking compares, and `crop` is kept.
    """

    person: Descriptor
    crop: Crop | None
    frame: int
    time: float
    quality: float
    stands_alone: bool
    place: np.ndarray


@dataclass(frozen=True)
class Sighting:
    """The people in a frame, the places that changed in it, and those of people too small to describe."""

    time: float
    shots: list[Shot] = field(default_factory=list)
    changed: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    too_small: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))


def look_at(sample: Sample, extractor: Extractor) -> Sighting:
    if sample.frame is None:
        return Sighting(sample.time)
    pixels, detector = sample.frame.pixels(), extractor.registry.detector
    sides, to_place = np.array(pixels.shape[1::-1] * 2), _PLACE_HEIGHT / len(pixels)
    if sample.is_survey:
        found = find_people_tiled(detector, pixels)
    else:
        found = find_people_moving(detector, pixels, sample.look_closer_at * sides)
    is_large = can_be_described(found)
    boxes, confidences = found[is_large, :4], found[is_large, 4]
    widths, heights = sizes(boxes).T
    hidden = (shared_areas(boxes, boxes).sum(axis=1) / areas(boxes) - 1).clip(0, 0.9)
    cut_off = (boxes[:, :2] <= 1).any(axis=1) | (boxes[:, 2:] >= sides[2:] - 2).any(axis=1)
    qualities = confidences * np.sqrt(heights.clip(max=256)) * (1 - hidden) * np.where(cut_off, 0.5, 1)
    convincing = (confidences >= _LONE_CONFIDENCE) & ~cut_off & (heights > 1.3 * widths)
    crops = [crop for crop in cut(pixels, boxes) if crop]
    shots = [
        Shot(person, crop, sample.frame.number, sample.time, float(quality), bool(sure), box * to_place)
        for person, crop, quality, sure, box in zip(
            _to_compare(crops, extractor), crops, qualities, convincing, boxes, strict=True
        )
    ]
    return Sighting(sample.time, shots, sample.changed * sides * to_place, found[~is_large, :4] * to_place)


def _to_compare(crops: list[Crop], extractor: Extractor) -> list[Descriptor]:
    registry = extractor.registry
    return bare_descriptors(registry, features_of(registry, crops, photo_keys(registry))) if crops else []


def in_full(shots: list[Shot], extractor: Extractor) -> list[Shot]:
    """The shots as they are stored, measured by every channel."""
    people = extractor.people([shot.crop for shot in shots if shot.crop])
    return [replace(shot, person=person, crop=None) for shot, person in zip(shots, people, strict=True)]
