"""Sleeve and trouser length, from how much of the arms and legs the parser finds bare."""

import numpy as np

import reid_sdk
from reid_sdk import Word


class Shape(reid_sdk.Channel):
    """The vector is one number: 0 for long sleeves or trousers, 1 for short."""

    name = "shape"
    weight = 0.1
    regions = ("upper_clothes", "pants")
    words = (
        Word("short sleeves", [1.0], "upper_clothes", synonyms=("short sleeved", "short sleeve", "sleeveless")),
        Word("long sleeves", [0.0], "upper_clothes", synonyms=("long sleeved", "long sleeve")),
        Word("short pants", [1.0], "pants", synonyms=("short trousers", "short skirt")),
        Word("long pants", [0.0], "pants", synonyms=("long trousers", "long skirt")),
    )

    class Options(reid_sdk.Options):
        bare_arms: float = 0.13
        """The arms' share of arms and top together at which sleeves are half-way between long and short."""
        bare_legs: float = 0.17

    def extract(self, region: reid_sdk.Region) -> np.ndarray | None:
        is_top = region.name == "upper_clothes"
        if not is_top and not (region.mask_of("shoes").any() or region.mask_of("legs").any()):
            return None  # the picture ends above the hem
        bare, covered = np.count_nonzero(region.mask_of("arms" if is_top else "legs")), np.count_nonzero(region.mask)
        odds = (bare / (bare + covered) / (self.options.bare_arms if is_top else self.options.bare_legs)) ** 3
        return np.array([odds / (1 + odds)], np.float32)

    def similarity(self, query: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return 1 - np.abs(gallery[:, 0] - query[0])

    def describe(self, vector: np.ndarray, region: str) -> str:
        return f"{'short' if vector[0] > 0.5 else 'long'} {'sleeves' if region == 'upper_clothes' else 'pants'}"


@reid_sdk.hookimpl
def register_channels() -> list[reid_sdk.Channel]:
    return [Shape()]
