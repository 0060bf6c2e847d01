"""What a channel is given: parsed people, and the regions of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from reid_sdk.core.batch import Batch, read_only
from reid_sdk.core.labels import BODY, CROP_WIDTH, LABEL_IDS, LABELS

MIN_PIXELS = 12


def _to_lab(pictures: np.ndarray) -> np.ndarray:
    return read_only(cv2.cvtColor(pictures.reshape(len(pictures), -1, 3), cv2.COLOR_RGB2Lab).reshape(pictures.shape))


class People(Batch):
    """A batch at the working size: `pixels` (n, 128, 64, 3) RGB, and `labels` (n, 128, 64), both uint8.

    `images` are the same people at the resolution of their sources.
    """

    def __init__(self, pixels: np.ndarray, labels: np.ndarray, images: Sequence[np.ndarray] = ()) -> None:
        super().__init__(pixels)
        self.labels = read_only(np.ascontiguousarray(labels).view())
        self.images = list(images or self.pixels)
        self._areas: dict[str, np.ndarray] = {}

    @classmethod
    def parsed_from(cls, batch: Batch, labels: np.ndarray, images: Sequence[np.ndarray]) -> People:
        """Whatever the parser worked out through `shared` is there for the channels too."""
        people = cls(batch.pixels, labels, images)
        people._results = batch._results
        return people

    @cached_property
    def lab(self) -> np.ndarray:
        """CIE Lab on the 8-bit scale: L times 2.55, and a and b plus 128."""
        return _to_lab(self.pixels)

    @cached_property
    def sparse_lab(self) -> np.ndarray:
        """`lab[:, ::2, ::2]`, at a quarter of the cost."""
        column = self.pixels.reshape(-1, CROP_WIDTH, 3)
        sparse = cv2.resize(column, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
        return _to_lab(sparse.reshape(len(self), -1, *sparse.shape[1:]))

    @cached_property
    def grey(self) -> np.ndarray:
        return read_only(
            cv2.cvtColor(self.pixels.reshape(-1, CROP_WIDTH, 3), cv2.COLOR_RGB2GRAY).reshape(self.labels.shape)
        )

    def area(self, region: str) -> np.ndarray:
        """Pixels in the region, per person."""
        if region not in self._areas:
            areas = region_mask(self.labels, region).sum(axis=(1, 2), dtype=np.uint16)
            self._areas[region] = read_only(areas.astype(int))
        return self._areas[region]

    def has(self, region: str) -> np.ndarray:
        return self.area(region) >= MIN_PIXELS

    def region(self, index: int, name: str) -> Region:
        return Region(self, index, name)


def region_mask(labels: np.ndarray, region: str) -> np.ndarray:
    """Whether each of these labels belongs to the region."""
    return np.asarray(labels > 0 if region == BODY else labels == LABEL_IDS[region])


def members(region: str) -> np.ndarray:
    """For each label, whether it belongs to the region. `members(name)[labels]` is a mask."""
    return region_mask(np.arange(len(LABELS)), region)


@dataclass
class Region:
    """One region of one person. Masks are (128, 64) and boolean."""

    people: People
    index: int
    name: str

    @property
    def image(self) -> np.ndarray:
        """The whole crop, RGB."""
        return self.people.pixels[self.index]

    @property
    def grey(self) -> np.ndarray:
        """The whole crop, in grey."""
        return self.people.grey[self.index]

    @cached_property
    def mask(self) -> np.ndarray:
        return read_only(self.mask_of(self.name))

    def mask_of(self, region: str) -> np.ndarray:
        """Another region of the same person."""
        return region_mask(self.people.labels[self.index], region)

    @cached_property
    def _positions(self) -> np.ndarray:
        return np.flatnonzero(self.mask)

    @cached_property
    def pixels(self) -> np.ndarray:
        """The region's pixels, (n, 3) RGB uint8."""
        return read_only(self.image.reshape(-1, 3).take(self._positions, axis=0))

    @cached_property
    def lab(self) -> np.ndarray:
        """The region's pixels, (n, 3) Lab uint8."""
        return read_only(self.people.lab[self.index].reshape(-1, 3).take(self._positions, axis=0))

    @cached_property
    def contour(self) -> np.ndarray:
        """The region's pixels that have a neighbour outside it."""
        inner = cv2.erode(self.mask.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
        return read_only(self.mask & (inner == 0))
