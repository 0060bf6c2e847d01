"""The SDK for programs that bring their own frames: no files and no gallery."""

import logging
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from reid_sdk._support.parallel import thread_count
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Descriptor, column_of, to_descriptors
from reid_sdk.extraction.detection import find_people
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.extraction.photos import Photo, as_crop, features_of, in_batches, is_grey, loaded, parse_each, path_of
from reid_sdk.media import images
from reid_sdk.media.crops import Boxes, Crop, cut
from reid_sdk.media.images import ColorOrder, ImageLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.plugin.models import check_device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.comparison import Comparison, compare_people, similarity_matrix
from reid_sdk.scoring.description import Description, describe_person
from reid_sdk.scoring.embedding import PLAIN_SIZE, embedding_keys, plain
from reid_sdk.scoring.photos import photo_keys

_log = logging.getLogger(__name__)


class Extractor:
    """Describes and compares people. One instance may serve many threads, and can be pickled."""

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
        """A descriptor for each (x1, y1, x2, y2) box. Without boxes, the frame is one person's crop.

        A box that covers none of the frame gets a descriptor that `is_empty`, so that the rest keep their places.
        """
        crops = _crops_in(frame, boxes, color_order)
        made = iter(self.people([crop for crop in crops if crop]))
        return [next(made) if crop else Descriptor.empty(self.registry) for crop in crops]

    def embed(self, frame: ImageLike, boxes: Boxes | None = None, color_order: ColorOrder = "rgb") -> np.ndarray:
        """A float32 unit vector for each box, as rows. Compare them by their dot product.

        Without boxes, the frame is one person's crop. A box that covers none of the frame gets a row of zeros.
        """
        keys, crops = embedding_keys(self.registry), _crops_in(frame, boxes, color_order)
        vectors = np.zeros((len(crops), PLAIN_SIZE), np.float32)
        if found := [crop for crop in crops if crop]:
            features = features_of(self.registry, found, keys, self.threads)
            vectors[[crop is not None for crop in crops]] = plain(self.registry, features)
        return vectors

    def people(self, photos: Sequence[Photo]) -> list[Descriptor]:
        """A descriptor for each of many photos of one person."""
        pending = [photo for photo in photos if not isinstance(photo, Descriptor)]
        made = chain.from_iterable(in_batches(self._descriptors, pending, self.threads))
        return [photo if isinstance(photo, Descriptor) else next(made) for photo in photos]

    def _descriptors(self, photos: Sequence[ImageLike | Crop]) -> list[Descriptor]:
        crops = [as_crop(photo) for photo in photos]
        return to_descriptors(self.registry, crops, parse_each(self.registry, crops))

    def detect(self, frame: ImageLike, color_order: ColorOrder = "rgb") -> np.ndarray:
        """(people, 4) boxes from the profile's detector, left to right."""
        return find_people(self.registry.detector, images.load(frame, color_order))[:, :4]

    def parse(self, image: Photo, color_order: ColorOrder = "rgb") -> Parsing:
        """The regions of the one person in a crop."""
        if isinstance(image, Descriptor):
            return Parsing.stored(
                image.thumbnail, column_of([image], self.registry.labels_column)[0] or b"", self.registry.regions
            )
        crop = image if isinstance(image, Crop) else Crop(images.load(image, color_order), path_of(image))
        return Parsing.of(crop.image, pipeline.parse_people(self.registry, [crop]).labels[0], self.registry.regions)

    def describe(self, photo: Photo) -> Description:
        return describe_person(self.registry, features_of(self.registry, [photo], self.registry.keys))

    def compare(self, first: Photo, second: Photo) -> Comparison:
        photos = [loaded(first), loaded(second)]
        comparison = compare_people(self.registry, features_of(self.registry, photos, photo_keys(self.registry)))
        if is_grey(photos[0]) != is_grey(photos[1]):
            comparison.notes.append("One picture is grey and the other in colour, so this score says little.")
            _log.warning(comparison.notes[0])
        return comparison

    def similarity(self, people: Sequence[Descriptor], others: Sequence[Descriptor]) -> np.ndarray:
        """(len(people), len(others)) scores, each equal to what `compare` gives for that pair."""
        return similarity_matrix(self.registry, people, others)


def _crops_in(frame: ImageLike, boxes: Boxes | None, color_order: ColorOrder) -> list[Crop | None]:
    picture = images.load(frame, color_order)
    return [Crop(picture, path_of(frame))] if boxes is None else cut(picture, boxes, path_of(frame))
