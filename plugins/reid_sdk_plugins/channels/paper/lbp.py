"""Paper 1's texture channels: rotation-invariant local binary patterns, inside a region and on its contour."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import cv2
import numpy as np

import reid_sdk
from reid_sdk import Attribute, Pattern, People, Vectors

_ROTATIONS = [[(code >> shift | code << 8 - shift) & 255 for code in range(256)] for shift in range(8)]
_BIN_OF = np.unique(np.min(_ROTATIONS, axis=0), return_inverse=True)[1]


class Lbp(reid_sdk.Channel):
    version = "1"
    weight = 0.15

    def __init__(self, part: Literal["inner", "contour"]) -> None:
        self.name, self.contour = f"lbp_{part}", part == "contour"

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        from reid_sdk_plugins.channels.paper.kernels import lbp_histograms

        border = ((0, 0), (1, 1), (1, 1))
        members = np.array([reid_sdk.members(region) for region in regions])
        counts = lbp_histograms(
            np.pad(people.grey, border, "edge"), np.pad(people.labels, border), members, _BIN_OF, self.contour
        )
        totals = counts.sum(axis=2, keepdims=True)
        return {
            region: Vectors(rows, people.has(region) & rows.any(axis=1))
            for region, rows in zip(regions, counts / totals.clip(1), strict=True)
        }

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return np.asfortranarray(vectors)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        from reid_sdk_plugins.channels.paper.kernels import intersections

        return intersections(np.ascontiguousarray(queries), gallery.T)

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
