"""Whether a crop holds nobody, one person or several. Detectors also cut out signs and bicycles."""

from collections.abc import Sequence

import numpy as np

from reid_sdk import Attribute, People, Present, Vectors
from reid_sdk_plugins import trunk
from reid_sdk_plugins.channels.chances import Chances
from reid_sdk_plugins.trunk import HEADCOUNTS

_HARMLESS_DOUBT = 0.3


class Headcount(Chances):
    name = "headcount"
    version = "1"
    regions = ("body",)

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return {"body": Vectors(trunk.headcount_chances(people, self.device).astype(self.dtype), people.has("body"))}

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        return np.equal(HEADCOUNTS, "one person").astype(self.dtype) if isinstance(attribute, Present) else None

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        """1 for anyone who is plainly a person, so that their score is the description's alone."""
        return np.minimum((1 - gallery[:, HEADCOUNTS.index("nobody")]) / (1 - _HARMLESS_DOUBT), 1)

    def describe(self, vector: np.ndarray, region: str) -> str:
        return HEADCOUNTS[vector.argmax()]
