"""Kinds of garment, from the shape of a label map: how much leg shows, how far down the hair reaches."""

import numpy as np

from reid_sdk import LABEL_IDS, LABELS

_STEP = 3  # gives maps of 64 x 32


def _above(measure: np.ndarray, even_odds: float, steepness: int = 3) -> np.ndarray:
    """A chance that rises from 0 to 1 with the measure, and is a half at `even_odds`."""
    odds = (measure / even_odds) ** steepness
    return np.asarray(odds / (1 + odds))


class Outline:
    """How wide each region is in each row of the label map. Lengths are shares of the person's height."""

    def __init__(self, labels: np.ndarray) -> None:
        labels = labels[:, ::_STEP, ::_STEP]
        count, rows = labels.shape[:2]
        first_bins = np.arange(count * rows).reshape(count, rows, 1) * len(LABELS)
        counts = np.bincount((first_bins + labels).ravel(), minlength=count * rows * len(LABELS))
        self._widths = counts.reshape(count, rows, len(LABELS))
        occupied = labels.shape[2] - self.widths("background") > 1
        self.height = np.maximum(occupied.sum(axis=1), 1)

    def widths(self, region: str) -> np.ndarray:
        return self._widths[..., LABEL_IDS[region]]

    def length(self, region: str) -> np.ndarray:
        return np.asarray((self.widths(region) > 1).sum(axis=1) / self.height)


def chances_by_shape(labels: np.ndarray) -> dict[str, np.ndarray]:
    outline = Outline(labels)
    on_the_shoulders = np.minimum(outline.widths("hair"), outline.widths("upper_clothes")).sum(axis=1) / outline.height
    return {
        "long trousers": (1 - _above(outline.length("legs"), 0.1)) * _above(outline.length("pants"), 0.2),
        "short sleeves": _above(outline.length("arms"), 0.15, 4),
        "long hair": _above(outline.length("hair") + 0.5 * on_the_shoulders, 0.14, 4),
    }
