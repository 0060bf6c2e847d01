"""A learned embedding of the whole outfit. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.networks import IMAGENET_STD, WEIGHTS, cache_sized, project, stored_arrays

BANDS = {"body": 7, "upper_clothes": 2, "pants": 2, "shoes": 1, "hair": 1}
WIDTH, FEATURE_FLOOR = 192, 1e-3
_EVENED_UNIT = 32
"""Levels per standard deviation, in the evened-out copy of a crop."""
VARIANCE_FLOOR = 0.02
_VARIANCE_FLOORS = VARIANCE_FLOOR * np.square(255 * np.array(IMAGENET_STD))
_MODEL, _PROJECTIONS = WEIGHTS / "appearance.onnx", WEIGHTS / "appearance.npz"


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Patches of the crop, and of a copy with each colour's mean and spread evened out, which no cast changes."""
    from reid_sdk_plugins.channels.kernels import with_evened_copy
    from reid_sdk_plugins.kernels import patches

    return patches(with_evened_copy(pixels, _VARIANCE_FLOORS, _EVENED_UNIT))


def pooling_weights(labels: np.ndarray) -> np.ndarray:
    """(people, all regions' bands, cells), for the network's 16 x 8 grid of features."""
    from reid_sdk_plugins.channels.kernels import band_weights

    ids = [np.flatnonzero(reid_sdk.members(region)) for region in BANDS]
    return np.hstack(
        [band_weights(labels, own[0], own[-1], bands) for own, bands in zip(ids, BANDS.values(), strict=True)]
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
        from reid_sdk_plugins.channels.kernels import pooled

        model, weights = reid_sdk.OnnxModel.cached(_MODEL, self.device), pooling_weights(people.labels)
        sums = [
            pooled(weights[some], model(network_input(people.pixels[some])).reshape(-1, weights.shape[2], WIDTH))
            for some in cache_sized(len(people))
        ]
        features = np.concatenate(sums) * stored_arrays(_PROJECTIONS)["step"]
        vectors = by_region(project(np.sqrt(features + FEATURE_FLOOR), _PROJECTIONS, "bands"))
        return {region: Vectors(vectors[region], people.has(region)) for region in regions}
