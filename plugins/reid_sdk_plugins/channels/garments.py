"""Kinds of garment, such as shorts, jackets and backpacks."""

from collections.abc import Sequence

import numpy as np

from reid_sdk import Attribute, People, Present, Vectors, Word
from reid_sdk_plugins import trunk
from reid_sdk_plugins.channels.chances import Chances

_KINDS = {
    "pants": ("long trousers", "jeans", "shorts", "skirt"),
    "upper_clothes": ("short sleeves", "long sleeves", "dress", "jacket"),
    "hair": ("short hair", "long hair"),
    "bag": ("backpack", "shoulder bag", "handbag"),
    "hat": ("hat",),
}
_NOUNS = {"short sleeves": "short-sleeved top", "long sleeves": "long-sleeved top"}
_NEAREST = {"jeans": "long trousers", "jacket": "long sleeves", "handbag": "shoulder bag", "shoulder bag": "handbag"}
"""What witnesses and the network both take for a kind. It fits as well as `_NEAR_MISS`."""
_NEAR_MISS = 0.5
_SURE = 0.6
_DOUBT = 0.04
"""The network errs, so no kind is ever quite ruled out."""


def _chances(people: People, device: trunk.Device) -> dict[str, np.ndarray]:
    found = trunk.kind_chances(people, device)
    return found | {
        "jacket": found["coat"],
        "long sleeves": 1 - found["short sleeves"],
        "short hair": 1 - found["long hair"],
    }


class GarmentKinds(Chances):
    """A region's vector holds the chance of each of its kinds."""

    name = "garments"
    version = "2"
    regions = tuple(_KINDS)
    words = tuple(
        Word(kind, [float(kind == other) for other in kinds], region, narrows=not kind.endswith("sleeves"))
        for region, kinds in _KINDS.items()
        for kind in kinds
        if kind != region
    )

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        chances, someone = _chances(people, self.device), people.has("body")
        return {
            region: Vectors(np.stack([chances[kind] for kind in _KINDS[region]], axis=1).astype(self.dtype), someone)
            for region in regions
        }

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        """A second opinion on whether there is a hat, which the parser often misses."""
        return np.ones(1, self.dtype) if isinstance(attribute, Present) and region == "hat" else None

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        if isinstance(attribute, Present):
            return gallery[:, 0]
        chances, kind = dict(zip(_KINDS[region], gallery.T, strict=True)), str(attribute)
        fit = np.maximum(chances[kind], _NEAR_MISS * chances[_NEAREST.get(kind, kind)])
        return np.asarray(_DOUBT + (1 - _DOUBT) * fit)

    def describe(self, vector: np.ndarray, region: str) -> str | None:
        chances = zip(_KINDS[region], vector.tolist(), strict=True)
        sure = [kind for kind, chance in chances if chance >= _SURE and kind != region]
        return _NOUNS.get(sure[-1], sure[-1]) if sure else None  # the later kinds of a region say more
