"""Hand-made histograms in horizontal bands of a region: colours, and edges."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.networks import WEIGHTS, project

BANDS = {"body": 8, "upper_clothes": 3, "pants": 2}
BASES = WEIGHTS / "banded.npz"
_LAB_BINS = np.array([6, 7, 7])
_EDGE_LEVEL = np.minimum(np.log2(np.arange(511) + 1), 6).astype(np.int64)


class Banded(reid_sdk.EmbeddingChannel):
    """Each band's histogram is stored as its main components, which keeps a tenth of the bytes."""

    version = "1"
    dtype = np.float16

    def files(self) -> list[Path]:
        return [BASES]

    def histograms(self, people: People, region: str) -> np.ndarray:
        """(people, bands, bins) square roots of shares."""
        raise NotImplementedError

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return {
            region: Vectors(
                project(self.histograms(people, region), BASES, self.name).reshape(len(people), -1), people.has(region)
            )
            for region in regions
        }


class Palette(Banded):
    name = "palette"
    version = "2"
    weight = 0.3
    calibrated_size = 44

    class Options(reid_sdk.Options):
        grey_world: float = Field(0.5, ge=0, le=1)
        """The share of the crop's mean colour that is taken for a cast, and removed."""

    def histograms(self, people: People, region: str) -> np.ndarray:
        from reid_sdk_plugins.channels.kernels import palettes

        cast = (people.sparse_lab[:, ::4, ::4, 1:].mean(axis=(1, 2), dtype=np.float32) - 128) * self.options.grey_world
        levels = np.arange(256, dtype=np.float32)
        scales = np.empty((len(people), 3, 256), np.float32)
        scales[:, 0] = levels / 255
        # Cameras give dull colours, so the bins are finest near grey.
        scales[:, 1:] = np.arcsinh((levels - 128 - cast[..., None]) / 4) / np.float32(2 * np.arcsinh(50 / 4)) + 0.5
        scales = scales.clip(0, 0.9999) * (_LAB_BINS[:, None] - 1).astype(np.float32)
        return palettes(
            people.sparse_lab, people.labels, reid_sdk.members(region), BANDS.get(region, 1), scales, _LAB_BINS
        )


class Edges(Banded):
    name = "edges"
    weight = 0.12
    regions = tuple(BANDS)
    calibrated_size = 20

    def histograms(self, people: People, region: str) -> np.ndarray:
        from reid_sdk_plugins.channels.kernels import edge_histograms

        return edge_histograms(people.grey, people.labels, reid_sdk.members(region), BANDS.get(region, 1), _EDGE_LEVEL)
