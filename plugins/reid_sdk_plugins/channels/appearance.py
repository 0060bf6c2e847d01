"""A learned embedding of the whole outfit. See docs/method/models.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins import trunk
from reid_sdk_plugins.channels.bands import band_weights
from reid_sdk_plugins.networks import cache_sized, project, stored_arrays
from reid_sdk_plugins.trunk import CELL

BANDS = {"body": 7, "upper_clothes": 2, "pants": 2, "shoes": 1, "hair": 1}
WIDTH, FEATURE_FLOOR = 192, 1e-3


def pooling_weights(labels: np.ndarray) -> np.ndarray:
    """(people, all regions' bands, cells): each cell's share of each band, for the network's grid of features."""
    count, height, _ = labels.shape
    parts = []
    for region, bands in BANDS.items():
        areas = trunk.cell_areas(labels, region)
        weights = band_weights(np.einsum("pyx->py", areas), bands, padding=8)
        by_cell_row = weights.reshape(count, bands, height // CELL, CELL).swapaxes(1, 2)
        parts.append(by_cell_row @ areas.reshape(count, height // CELL, CELL, -1))
    return np.concatenate(parts, axis=2).swapaxes(1, 2).reshape(count, sum(BANDS.values()), -1)


def by_region(parts: Any) -> dict[str, Any]:
    """(people, bands, size) to each region's (people, its bands * size)."""
    ends = np.cumsum(list(BANDS.values())).tolist()
    return {
        region: parts[:, end - bands : end].reshape(len(parts), -1)
        for (region, bands), end in zip(BANDS.items(), ends, strict=True)
    }


class Appearance(reid_sdk.EmbeddingChannel):
    name = "appearance"
    version = "2"
    weight = 1.0
    regions = tuple(BANDS)
    dtype = np.float16
    calibrated_size = {"body": 104, "upper_clothes": 32, "pants": 24, "shoes": 12, "hair": 8}

    def files(self) -> list[Path]:
        return trunk.files()

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        grids = people.shared(trunk.run, self.device).appearance.reshape(len(people), -1, WIDTH)
        sums = [
            pooling_weights(people.labels[some]) @ grids[some].astype(np.float32) for some in cache_sized(len(grids))
        ]
        features = np.concatenate(sums) * stored_arrays(trunk.TABLES)["appearance step"]
        vectors = by_region(project(np.sqrt(features + FEATURE_FLOOR), trunk.TABLES, "bands"))
        return {region: Vectors(vectors[region], people.has(region)) for region in regions}
