"""The Clothing Co-Parsing photos, with their 59 labels brought down to our regions."""

import cv2
import numpy as np
from scipy import io, ndimage

from reid_sdk.core.labels import LABEL_IDS
from training.paths import CCP

VALIDATION = range(1, 101)
TRAINING = [number for number in range(101, 1005) if number != 536]  # 536 has no labels
UNLABELLED = range(1005, 2099)

_CCP_LABELS = {
    "background": [0],
    "hat": [20],
    "hair": [19],
    "sunglasses": [47],
    "scarf": [37],
    "upper_clothes": [4, 5, 6, 8, 10, 11, 13, 14, 22, 23, 24, 26, 35, 38, 46, 48, 49, 50, 51, 52, 54, 55],
    "gloves": [18],
    "pants": [25, 27, 30, 31, 40, 42],
    "legs": [45, 53],
    "socks": [44],
    "shoes": [7, 12, 16, 21, 28, 32, 36, 39, 43, 58],
    "bag": [2, 33, 56],
}
_SKIN = 41
_UNDECIDED = 255


def photo(number: int) -> np.ndarray:
    return np.asarray(cv2.imread(str(CCP / "photos" / f"{number:04}.jpg"), cv2.IMREAD_COLOR_RGB))


def labels(number: int) -> np.ndarray:
    raw = io.loadmat(CCP / "annotations" / "pixel-level" / f"{number:04}.mat")["groundtruth"]
    return to_regions(np.ascontiguousarray(raw))


def to_regions(raw: np.ndarray) -> np.ndarray:
    """Map CCP's labels to ours. Belts and jewellery take the label nearest to them."""
    table = np.full(256, _UNDECIDED, np.uint8)
    for name, sources in _CCP_LABELS.items():
        table[sources] = LABEL_IDS[name]
    regions = table[raw]
    _split_skin(raw, regions)
    undecided = regions == _UNDECIDED
    nearest = ndimage.distance_transform_edt(undecided | (raw == 0), return_distances=False, return_indices=True)
    regions[undecided] = regions[tuple(nearest)][undecided]
    return regions


def _split_skin(raw: np.ndarray, regions: np.ndarray) -> None:
    """CCP has one skin class: tell face, arms and legs apart by each patch's height on the body."""
    rows = np.flatnonzero(raw.any(axis=1))
    height = (np.arange(len(raw)) - rows[0]) / (rows[-1] - rows[0])
    count, patches = cv2.connectedComponents((raw == _SKIN).astype(np.uint8))
    for patch in range(1, count):
        ys, xs = np.nonzero(patches == patch)
        heights = height[ys]
        if heights.min() < 0.15:
            regions[ys, xs] = np.where(heights < 0.25, LABEL_IDS["face"], LABEL_IDS["arms"])
        elif heights.mean() < 0.23:
            regions[ys, xs] = LABEL_IDS["face"]
        else:
            regions[ys, xs] = LABEL_IDS["legs" if heights.mean() > 0.62 else "arms"]


def person_box(mask: np.ndarray, margin_x: float, margin_y: float) -> tuple[slice, slice]:
    """The mask's bounding box, grown on each side by a share of its size."""
    left, top, width, height = cv2.boundingRect((mask > 0).astype(np.uint8))
    dx, dy = round(width * margin_x), round(height * margin_y)
    return slice(max(top - dy, 0), top + height + dy), slice(max(left - dx, 0), left + width + dx)


def person(number: int) -> tuple[np.ndarray, np.ndarray]:
    """A labelled photo and its labels, cut as a detector would cut them."""
    regions = labels(number)
    box = person_box(regions, 0.15, 0.04)
    return photo(number)[box], regions[box]
