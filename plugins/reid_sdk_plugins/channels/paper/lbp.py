"""Paper 1's texture channels: rotation-invariant local binary patterns, inside a region and on its contour."""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Literal

import cv2
import numpy as np

import reid_sdk
from reid_sdk import Attribute, Pattern, People, Vectors
from reid_sdk_plugins.channels.paper.histograms import intersections, masked_histograms

_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))  # clockwise round a 3 x 3 square
# The codes that are rotations of one another share a bin.
_ROTATIONS = [[(code >> shift | code << 8 - shift) & 255 for code in range(256)] for shift in range(8)]
_BIN_OF = np.unique(np.min(_ROTATIONS, axis=0), return_inverse=True)[1].astype(np.uint8)
_BINS = 36


def _neighbours(pictures: np.ndarray, beyond: Literal["edge", "constant"]) -> list[np.ndarray]:
    """Each pixel's eight neighbours, as eight batches of pictures. `beyond` the border lies the edge again, or 0."""
    height, width = pictures.shape[1:]
    padded = np.pad(pictures, ((0, 0), (1, 1), (1, 1)), beyond)
    return [padded[:, y : y + height, x : x + width] for y, x in _RING]


def _codes(grey: np.ndarray) -> np.ndarray:
    """Paper 1, section 2.4: a binary digit for each neighbour, which is 1 if it is brighter than the pixel."""
    codes = np.zeros_like(grey)
    for neighbour in _neighbours(grey, "edge"):
        codes = 2 * codes + (neighbour > grey)
    return codes


def _inner(masks: np.ndarray) -> np.ndarray:
    """The pixels of each mask whose neighbours are all in it. The rest are its contour."""
    return reduce(np.logical_and, _neighbours(masks, "constant"), masks)


class Lbp(reid_sdk.Channel):
    version = "1"
    weight = 0.15

    def __init__(self, part: Literal["inner", "contour"]) -> None:
        self.name, self.contour = f"lbp_{part}", part == "contour"

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        masks = (reid_sdk.region_mask(people.labels, region) for region in regions)
        parts = (mask & ~_inner(mask) if self.contour else _inner(mask) for mask in masks)
        counts = masked_histograms(_BIN_OF.take(_codes(people.grey)), parts, _BINS)
        totals = counts.sum(axis=2, keepdims=True)
        return {
            region: Vectors(rows, people.has(region) & rows.any(axis=1))
            for region, rows in zip(regions, counts / totals.clip(1), strict=True)
        }

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return np.asfortranarray(vectors)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return intersections(queries, gallery)

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        if not isinstance(attribute, Pattern):
            return None
        return np.asarray(self.extract_batch(_swatch(attribute.name), ["upper_clothes"])["upper_clothes"].values[0])


@cache
def _swatch(pattern: str) -> People:
    """A drawn garment with shading and sensor noise: the look-up table of typical textures."""
    rng = np.random.default_rng(0)
    y, x = np.indices((128, 64))
    rows, columns = y % 6 < 2, x % 6 < 2
    blotches = cv2.resize(rng.normal(size=(26, 13)), (64, 128), interpolation=cv2.INTER_CUBIC) > 0.3
    designs: dict[str, np.ndarray] = {
        "horizontal": rows,
        "vertical": columns,
        "checkered": rows / 2 + columns / 2,
        "dots": rows & columns,
        "print": blotches,
    }
    labels = np.pad(np.full((112, 48), reid_sdk.LABEL_IDS["upper_clothes"], np.uint8), 8)
    cloth = 190 - 130 * designs.get(pattern, 0 * y) - np.hypot(x - 32, y - 64) / 2
    grey = cv2.GaussianBlur(np.where(labels, cloth, 120) + rng.normal(0, 2, y.shape), (0, 0), 0.7)
    return People(grey.clip(0, 255).astype(np.uint8)[None, ..., None].repeat(3, axis=3), labels[None])
