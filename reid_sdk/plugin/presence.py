"""Whether a region is there. Every gallery stores this, for queries such as "no hat"."""

from collections.abc import Sequence

import numpy as np

from reid_sdk.core.attributes import Attribute, Present
from reid_sdk.core.labels import BODY
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Vectors
from reid_sdk.plugin.channel import Channel

# The area in pixels at which a region is as likely real as a slip of the parser.
_EVEN_ODDS = {
    "hat": 60, "hair": 25, "face": 25, "sunglasses": 10, "gloves": 20, "socks": 20, "shoes": 25,
    "scarf": 90, "bag": 110, "arms": 40, "legs": 60, "pants": 110, "upper_clothes": 130, BODY: 150,
}  # fmt: skip


class Presence(Channel):
    name = "presence"
    version = "1"
    weight = 0.0
    dtype = np.float16

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        odds = np.stack([people.area(region) / _EVEN_ODDS[region] for region in regions]) ** 2
        someone = people.area(BODY) >= _EVEN_ODDS[BODY]
        return {region: Vectors(row[:, None], someone) for region, row in zip(regions, odds / (1 + odds), strict=True)}

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return vectors.astype(np.float32)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return 1 - np.abs(queries - gallery.T)

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        return np.ones(1) if isinstance(attribute, Present) else None
