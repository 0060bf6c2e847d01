"""Photos of one person each, as queries give them: straight to features, with nothing made for storing."""

import os
from collections.abc import Callable, Sequence
from itertools import batched, groupby
from math import ceil

from reid_sdk._support.parallel import thread_map
from reid_sdk.core.monochrome import is_monochrome
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Features, Key, Vectors
from reid_sdk.errors import SceneError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Descriptor, to_features
from reid_sdk.extraction.detection import shows_one_person
from reid_sdk.media import images
from reid_sdk.media.crops import DECODED_SIDE, Crop
from reid_sdk.media.images import ImageLike
from reid_sdk.profiles.registry import Registry

Photo = ImageLike | Crop | Descriptor


def path_of(image: ImageLike) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def as_crop(photo: ImageLike | Crop) -> Crop:
    if isinstance(photo, Crop):
        return photo
    return Crop(images.load(photo, at_least=DECODED_SIDE), path_of(photo)).shrunk()


def loaded(photo: Photo) -> Crop | Descriptor:
    return photo if isinstance(photo, Descriptor) else as_crop(photo)


def is_grey(photo: Crop | Descriptor) -> bool:
    return photo.grey if isinstance(photo, Descriptor) else bool(is_monochrome(photo.pixels[None])[0])


def parse_each(registry: Registry, crops: Sequence[Crop]) -> People:
    """Refuses a whole picture that is not of one person."""
    people = pipeline.parse_people(registry, crops)
    for crop, labels in zip(crops, people.labels, strict=True):
        if crop.box is None and not shows_one_person(registry, crop, labels):
            raise SceneError(
                f"{crop.path or 'The picture'} looks like a whole scene, not one person. Add --detect to find the "
                "people in it, or give a --box. In Python, pass the boxes from extractor.detect to extract."
            )
    return people


def in_batches[Item, Result](
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    size = min(pipeline.BATCH, max(ceil(len(items) / threads), 1))
    return list(thread_map(work, batched(items, size), threads))


def features_of(registry: Registry, photos: Sequence[Photo], keys: Sequence[Key], threads: int = 1) -> Features:
    def measure(some: Sequence[Photo]) -> list[Features]:
        parts = []
        for is_measured, run in groupby(some, lambda photo: isinstance(photo, Descriptor)):
            alike: list = list(run)
            if is_measured:
                parts.append(to_features(registry, alike, keys))
            else:
                parts.append(pipeline.measure(registry, parse_each(registry, list(map(as_crop, alike))), keys))
        return parts

    parts = [part for batch in in_batches(measure, photos, threads) for part in batch]
    return {key: Vectors.joined([part[key] for part in parts]) for key in keys}
