"""A learned embedding of the whole outfit. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.networks import IMAGENET_STD, WEIGHTS, project

BANDS = {"body": 7, "upper_clothes": 2, "pants": 2, "shoes": 1, "hair": 1}
_CELL = 8
EVENED_UNIT = 32
"""Levels per standard deviation, in the evened-out copy of a crop."""
VARIANCE_FLOOR = 0.02
_MODEL, _PROJECTIONS = WEIGHTS / "appearance.onnx", WEIGHTS / "appearance.npz"


def network_input(pixels: np.ndarray) -> np.ndarray:
    """(n, h, w, 8): RGB, then a copy with each colour's mean and spread evened out, which no cast or haze changes."""
    from reid_sdk_plugins.channels.kernels import with_evened_copy

    return with_evened_copy(pixels, VARIANCE_FLOOR * np.square(255 * np.array(IMAGENET_STD)), EVENED_UNIT)


def pooling_weights(labels: np.ndarray) -> np.ndarray:
    """(people, all regions' bands, cells), for the network's 16 x 8 grid of features."""
    from reid_sdk_plugins.channels.kernels import band_weights, label_strips

    strips = label_strips(labels, len(reid_sdk.LABELS), _CELL)
    return np.concatenate(
        [band_weights(strips, reid_sdk.members(region), bands, _CELL) for region, bands in BANDS.items()], axis=1
    )


def by_region(parts: Any) -> dict[str, Any]:
    """(people, bands, size) to each region's (people, its bands * size)."""
    ends = np.cumsum(list(BANDS.values())).tolist()
    return {
        region: parts[:, end - bands : end].reshape(len(parts), -1)
        for (region, bands), end in zip(BANDS.items(), ends, strict=True)
    }


class Appearance(reid_sdk.EmbeddingChannel):
    name = "appearance"
    version = "1"
    weight = 1.0
    regions = tuple(BANDS)
    dtype = np.float16
    calibrated_size = {"body": 104, "upper_clothes": 32, "pants": 24, "shoes": 12, "hair": 8}

    def files(self) -> list[Path]:
        return [_MODEL, _PROJECTIONS]

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        model, weights = reid_sdk.OnnxModel.cached(_MODEL, self.device), pooling_weights(people.labels)
        eights = [np.s_[start : start + 8] for start in range(0, len(people), 8)]
        pooled = np.concatenate([weights[some] @ model(network_input(people.pixels[some])) for some in eights])
        vectors = by_region(project(np.sqrt(pooled + 1e-3), _PROJECTIONS, "bands"))
        return {region: Vectors(vectors[region], people.has(region)) for region in regions}
