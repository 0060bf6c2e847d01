"""The pattern of a top or of pants: plain, striped, checkered, dotted or printed."""

from collections.abc import Sequence

import numpy as np

from reid_sdk import Attribute, Pattern, People, Vectors
from reid_sdk_plugins import trunk
from reid_sdk_plugins.channels.chances import Chances
from reid_sdk_plugins.trunk import PATTERNS

_LEAST_PIXELS = 60


class Patterns(Chances):
    name = "pattern"
    version = "1"
    regions = trunk.PATTERNED

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return {
            region: Vectors(
                trunk.pattern_chances(people, region, self.device).astype(self.dtype),
                people.area(region) >= _LEAST_PIXELS,
            )
            for region in regions
        }

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        return np.equal(PATTERNS, attribute.name).astype(self.dtype) if isinstance(attribute, Pattern) else None

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        assert isinstance(attribute, Pattern)
        return gallery[:, PATTERNS.index(attribute.name)]

    def describe(self, vector: np.ndarray, region: str) -> str:
        return str(Pattern(PATTERNS[vector.argmax()]))
