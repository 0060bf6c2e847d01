"""The LIP and ATR label numbers, as our regions."""

from typing import Literal

import numpy as np

from reid_sdk import LABEL_IDS

LabelSet = Literal["lip", "atr"]
REGIONS_OF: dict[LabelSet, tuple[str, ...]] = {
    "lip": (
        "background", "hat", "hair", "gloves", "sunglasses", "upper_clothes", "upper_clothes", "upper_clothes", "socks",
        "pants", "upper_clothes", "scarf", "pants", "face", "arms", "arms", "legs", "legs", "shoes", "shoes",
    ),
    "atr": (
        "background", "hat", "hair", "sunglasses", "upper_clothes", "pants", "pants", "upper_clothes", "pants",
        "shoes", "shoes", "face", "legs", "legs", "arms", "arms", "bag", "scarf",
    ),
}  # fmt: skip


def to_our_labels(labels: np.ndarray, label_set: LabelSet) -> np.ndarray:
    return np.array([LABEL_IDS[region] for region in REGIONS_OF[label_set]], np.uint8)[labels]
