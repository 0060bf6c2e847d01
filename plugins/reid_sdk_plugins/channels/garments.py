"""Kinds of garment, from the shape of the parser's regions: how much leg shows, how far down the hair reaches."""

from collections.abc import Sequence

import numpy as np

import reid_sdk
from reid_sdk import LABEL_IDS, LABELS, Attribute, People, Vectors, Word

_KINDS = {
    "pants": ("long trousers", "shorts", "skirt"),
    "upper_clothes": ("short sleeves", "long sleeves", "dress"),
    "hair": ("short hair", "long hair"),
    "bag": ("backpack",),
}
_WORTH_SAYING, _SURE = ("dress", "shorts", "skirt", "long hair", "backpack"), 0.7
_DOUBT = 0.04
"""The parser errs, so no kind is ever quite ruled out."""
_STEP = 2  # every second row and column is plenty


def _above(measure: np.ndarray, even_odds: float, steepness: int = 3) -> np.ndarray:
    """A chance that rises from 0 to 1 with the measure, and is a half at `even_odds`."""
    odds = (measure / even_odds) ** steepness
    return np.asarray(odds / (1 + odds))


class Outline:
    """How wide each region is in each row of the label map. Lengths are shares of the person's height."""

    def __init__(self, people: People) -> None:
        labels = people.labels[:, ::_STEP, ::_STEP]
        count, rows = labels.shape[:2]
        first_bins = np.arange(count * rows).reshape(count, rows, 1) * len(LABELS)
        counts = np.bincount((first_bins + labels).ravel(), minlength=count * rows * len(LABELS))
        self._widths = counts.reshape(count, rows, len(LABELS))
        occupied = labels.shape[2] - self.widths("background") > 1
        self.height = np.maximum(occupied.sum(axis=1), 1)
        self.depth = (np.arange(rows) - occupied.argmax(axis=1)[:, None]) / self.height[:, None]
        """How far down the person each row is."""

    def widths(self, region: str) -> np.ndarray:
        return self._widths[..., LABEL_IDS[region]]

    def length(self, region: str) -> np.ndarray:
        return np.asarray((self.widths(region) > 1).sum(axis=1) / self.height)

    def share(self, region: str, other: str) -> np.ndarray:
        """The area of one region, out of both."""
        area, rest = (self.widths(name).sum(axis=1) for name in (region, other))
        return np.asarray(area / (area + rest + 1))

    def hem(self) -> np.ndarray:
        """The width of the clothes just above their lower edge, against their greatest. A skirt's is near 1."""
        cloth = self.widths("upper_clothes") + self.widths("pants")
        edge = cloth.shape[1] - 1 - (cloth[:, ::-1] > 3).argmax(axis=1)
        return np.asarray(cloth[np.arange(len(cloth)), np.maximum(edge - 3, 0)] / (cloth.max(axis=1) + 1))


def _chances(outline: Outline) -> dict[str, np.ndarray]:
    bare_legs = _above(outline.length("legs"), 0.1)
    bare_arms = _above(outline.length("arms"), 0.06, 2)
    one_piece = _above(outline.share("upper_clothes", "pants"), 0.82, 12)
    flared = _above(outline.hem(), 0.85, 5)
    on_the_shoulders = np.minimum(outline.widths("hair"), outline.widths("upper_clothes")).sum(axis=1) / outline.height
    long_hair = _above(outline.length("hair") + 0.5 * on_the_shoulders, 0.14, 4)
    has_hair = _above(outline.length("hair"), 0.02)
    bag = outline.widths("bag")
    high_bag = _above((bag * (outline.depth < 0.4)).sum(axis=1), 6, 2)
    return {
        "long trousers": (1 - bare_legs) * _above(outline.length("pants"), 0.2),
        "shorts": bare_legs * (1 - 0.6 * one_piece) * (1 - 0.4 * flared),
        "skirt": (0.1 + 0.9 * bare_legs) * (1 - (1 - flared) * (1 - 0.7 * one_piece)),
        "dress": (0.2 + 0.8 * bare_legs) * (1 - (1 - 0.4 * flared) * (1 - one_piece)),
        "short sleeves": bare_arms,
        "long sleeves": 1 - bare_arms,
        "short hair": has_hair * (1 - long_hair),
        "long hair": long_hair,
        "backpack": 0.25 * _above(bag.sum(axis=1), 20, 2) + 0.75 * high_bag,
    }


class GarmentKinds(reid_sdk.Channel):
    """A region's vector holds the chance of each of its kinds."""

    name = "garments"
    version = "1"
    weight = 0.0
    regions = tuple(_KINDS)
    dtype = np.float16
    words = tuple(
        Word(kind, [float(kind == other) for other in kinds], region, narrows=not kind.endswith("sleeves"))
        for region, kinds in _KINDS.items()
        for kind in kinds
    )

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        chances, someone = _chances(Outline(people)), people.has("body")
        return {
            region: Vectors(np.stack([chances[kind] for kind in _KINDS[region]], axis=1).astype(self.dtype), someone)
            for region in regions
        }

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return vectors.astype(np.float32)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return np.asarray(1 - np.abs(queries[:, None] - gallery).mean(axis=2))

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        return _DOUBT + (1 - _DOUBT) * gallery[:, _KINDS[region].index(str(attribute))]

    def describe(self, vector: np.ndarray, region: str) -> str | None:
        chances = dict(zip(_KINDS[region], vector.tolist(), strict=True))
        return next((kind for kind in _WORTH_SAYING if chances.get(kind, 0) >= _SURE), None)
