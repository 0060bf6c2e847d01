"""The parsed people that the teacher leaves behind, and empty streets to put them in."""

from functools import cached_property

import cv2
import numpy as np

from reid_sdk.core.labels import LABEL_IDS, LABELS
from training import ccp
from training.paths import WORK


class People:
    """(192, 96) pictures with label maps. CCP's own labels come first; the rest are model-labelled."""

    def __init__(self) -> None:
        with np.load(WORK / "people.npz") as stored:
            labels, confidences = stored["labels"], stored["confidences"]
            areas = np.stack([np.bincount(one.ravel(), minlength=len(LABELS)) for one in labels]) / labels[0].size
            sources = stored["sources"]
            # The teacher's failures are its least confident and most ragged masks.
            ragged = (labels[:, 1:] != labels[:, :-1]).mean((1, 2)) / np.sqrt(1.001 - areas[:, 0])
            sound = (confidences > np.quantile(confidences[sources == "lip"], 0.3)) & (
                ragged < np.quantile(ragged, 0.88)
            )
            usable = (sound | (sources == "ccp")) & (areas[:, LABEL_IDS["upper_clothes"]] > 0.04)
            self.images: np.ndarray = stored["images"][usable]
        self.sources: np.ndarray = sources[usable]
        self.labels: np.ndarray = labels[usable]
        self.areas: np.ndarray = areas[usable]

    def __len__(self) -> int:
        return len(self.images)

    def area(self, *regions: str) -> np.ndarray:
        return np.asarray(self.areas[:, [LABEL_IDS[region] for region in regions]].sum(1))

    @cached_property
    def whole(self) -> np.ndarray:
        """Which people are in view from head to foot."""
        head, lower = self.area("hair", "hat", "face"), self.area("pants", "legs")
        return np.asarray((self.area("shoes") > 0.004) & (head > 0.008) & (head < 0.075) & (lower > 0.03))


def streets() -> np.ndarray:
    """(n, 320, 64, 3) strips from the edges of CCP's training photos, beside the person."""
    cached = WORK / "streets.npy"
    if not cached.exists():
        photos = (ccp.photo(number) for number in (*ccp.TRAINING, *ccp.UNLABELLED))
        strips = (strip for photo in photos for strip in (photo[:, :140], photo[:, -140:]))
        np.save(cached, [cv2.resize(strip, (64, 320), interpolation=cv2.INTER_AREA) for strip in strips])
    return np.asarray(np.load(cached))
