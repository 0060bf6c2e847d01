"""The SDK for programs that bring their own frames: no files and no gallery."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import batched

import numpy as np

from reid_sdk._support.parallel import thread_count, thread_map
from reid_sdk.core.vectors import Key
from reid_sdk.errors import SceneError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Descriptor, column_of, to_columns, to_descriptors, to_features
from reid_sdk.extraction.detection import find_people, is_scene
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.media import images
from reid_sdk.media.crops import DECODED_SIDE, Crop, cut
from reid_sdk.media.images import ColorOrder, ImageLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.plugin.models import check_device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.comparison import Comparison, compare_people, similarity_matrix
from reid_sdk.scoring.description import Description, describe_person
from reid_sdk.scoring.photos import photo_keys

Boxes = Sequence[Sequence[float]] | np.ndarray


class Extractor:
    """Describes and compares people. One instance may serve many threads, and can be pickled."""

    _keys: Sequence[Key] | None = None

    def __init__(
        self,
        profile: ProfileLike | Registry = "default",
        threads: int | None = 1,
        *,
        channels: Iterable[str | Channel] = (),
        plugins: Iterable[object] = (),
        device: Device = "cpu",
    ) -> None:
        if not isinstance(profile, Registry):
            profile = Registry(profile, channels=channels, plugins=plugins, device=device)
        self.registry = profile
        self.threads = thread_count(threads)
        self.registry.require_all_channels()
        check_device(self.registry.device)

    def extract(
        self, frame: ImageLike, boxes: Boxes | None = None, color_order: ColorOrder = "rgb"
    ) -> list[Descriptor]:
        """A descriptor for each (x1, y1, x2, y2) box. Without boxes, the frame is one person's crop."""
        picture = images.load(frame, color_order)
        crops = [Crop(picture, _path_of(frame))] if boxes is None else cut(picture, boxes, _path_of(frame))
        return self._in_batches(self._descriptors, crops)

    def people(self, photos: Sequence[ImageLike | Descriptor]) -> list[Descriptor]:
        """A descriptor for each of many photos of one person."""

        def describe(some: Sequence[ImageLike]) -> list[Descriptor]:
            return self._descriptors(
                [Crop(images.load(photo, at_least=DECODED_SIDE), _path_of(photo)).shrunk() for photo in some]
            )

        made = iter(self._in_batches(describe, [photo for photo in photos if not isinstance(photo, Descriptor)]))
        return [photo if isinstance(photo, Descriptor) else next(made) for photo in photos]

    def _in_batches[Item](
        self, work: Callable[[Sequence[Item]], list[Descriptor]], items: Sequence[Item]
    ) -> list[Descriptor]:
        size = min(pipeline.BATCH, max(-(-len(items) // self.threads), 1))
        return [one for batch in thread_map(work, batched(items, size), self.threads) for one in batch]

    def _descriptors(self, crops: Sequence[Crop]) -> list[Descriptor]:
        people = pipeline.parse_people(self.registry, crops)
        for crop, labels in zip(crops, people.labels, strict=True):
            if crop.box is None and is_scene(crop, labels):
                raise SceneError(
                    f"{crop.path or 'The picture'} looks like a whole scene, not one person. Add --detect to find the "
                    "people in it, or give a --box. In Python, pass the boxes from extractor.detect to extract."
                )
        return to_descriptors(
            crops, to_columns(self.registry, people, pipeline.measure(self.registry, people, self._keys))
        )

    def detect(self, frame: ImageLike, color_order: ColorOrder = "rgb") -> np.ndarray:
        """(people, 4) boxes from the profile's detector, left to right."""
        return find_people(self.registry.detector, images.load(frame, color_order))[:, :4]

    def parse(self, image: ImageLike | Descriptor, color_order: ColorOrder = "rgb") -> Parsing:
        """The regions of the one person in a crop."""
        if isinstance(image, Descriptor):
            return Parsing.stored(
                image.thumbnail, column_of([image], self.registry.labels_column)[0] or b"", self.registry.regions
            )
        crop = Crop(images.load(image, color_order), _path_of(image))
        return Parsing.of(crop.image, pipeline.parse_people(self.registry, [crop]).labels[0], self.registry.regions)

    def describe(self, photo: ImageLike | Descriptor) -> Description:
        return describe_person(self.registry, to_features(self.registry, self.people([photo]), self.registry.keys))

    def compare(self, first: ImageLike | Descriptor, second: ImageLike | Descriptor) -> Comparison:
        return compare_people(self.registry, *self.people([first, second]))

    def similarity(self, people: Sequence[Descriptor], others: Sequence[Descriptor]) -> np.ndarray:
        """(len(people), len(others)) scores, each equal to what `compare` gives for that pair."""
        return similarity_matrix(self.registry, people, others)


class QueryExtractor(Extractor):
    """Leaves out the channels that answer text only."""

    def __init__(self, registry: Registry, threads: int) -> None:
        super().__init__(registry, threads)
        self._keys = photo_keys(registry)


def _path_of(image: ImageLike) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None
