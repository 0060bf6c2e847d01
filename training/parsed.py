"""Every training photo at one small size, with its label map: CCP's own, or the teacher's."""

from functools import cached_property

import numpy as np

from reid_sdk.core.labels import LABEL_IDS, LABELS
from training import ccp, photos
from training.paths import REGIONS, WORK
from training.saving import as_jpegs, from_jpegs, load_arrays, save_arrays


class Parsed:
    """`images` are (n, 192, 96, 3). The maps of `ccp.TRAINING` come first, and the rest are model-labelled."""

    def __init__(self) -> None:
        taught, cached = load_arrays(REGIONS), WORK / "parsed.npz"
        names = np.array([*photos.labelled(), *taught["names"]])
        stored = load_arrays(cached) if cached.exists() else {}
        if not np.array_equal(stored.get("names", ()), names):
            own = photos.stacked([ccp.person(number)[1] for number in ccp.TRAINING])
            stored = {"names": names, "own": own, **as_jpegs(photos.resized(photos.picture(name)) for name in names)}
            save_arrays(cached, **stored)
        labels = np.concatenate([stored["own"], taught["labels"]])
        areas = np.stack([np.bincount(one.ravel(), minlength=len(LABELS)) for one in labels]) / labels[0].size
        dressed = areas[:, LABEL_IDS["upper_clothes"]] > 0.04
        self.names: np.ndarray = names[dressed]
        self.images: np.ndarray = from_jpegs(stored)[dressed]
        self.labels: np.ndarray = labels[dressed]
        self.areas: np.ndarray = areas[dressed]
        self.from_lip: np.ndarray = np.char.startswith(self.names, "lip")

    def __len__(self) -> int:
        return len(self.images)

    def area(self, *regions: str) -> np.ndarray:
        return np.asarray(self.areas[:, [LABEL_IDS[region] for region in regions]].sum(1))

    @cached_property
    def whole(self) -> np.ndarray:
        """Which people are in view from head to foot."""
        head, lower = self.area("hair", "hat", "face"), self.area("pants", "legs")
        return np.asarray((self.area("shoes") > 0.004) & (head > 0.008) & (head < 0.075) & (lower > 0.03))
