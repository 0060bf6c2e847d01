"""A learned embedding of the whole outfit. See docs/method/models.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.channels.bands import band_weights
from reid_sdk_plugins.networks import IMAGENET_STD, MIDDLE, WEIGHTS, cache_sized, patches, project, stored_arrays

BANDS = {"body": 7, "upper_clothes": 2, "pants": 2, "shoes": 1, "hair": 1}
WIDTH, FEATURE_FLOOR = 192, 1e-3
_CELL = 8
"""The side, in pixels, of a cell of the network's grid of features."""
_EVENED_UNIT = 32
"""Levels per standard deviation, in the evened-out copy of a crop."""
VARIANCE_FLOOR = 0.02
_VARIANCE_FLOORS = VARIANCE_FLOOR * np.square(255 * np.array(IMAGENET_STD))
_MODEL, _PROJECTIONS = WEIGHTS / "appearance.onnx", WEIGHTS / "appearance.npz"


def _evened(picture: np.ndarray) -> np.ndarray:
    """The picture with each colour's mean and spread evened out, which no cast changes."""
    means, spreads = (values.ravel() for values in cv2.meanStdDev(picture))
    gains = _EVENED_UNIT / np.sqrt(spreads**2 + _VARIANCE_FLOORS)
    return cv2.transform(picture, np.column_stack([np.diag(gains), MIDDLE - means * gains]))


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Patches of each crop, beside those of its evened copy."""
    return np.concatenate([patches(pixels), patches(np.array([_evened(picture) for picture in pixels]))], axis=3)


def pooling_weights(labels: np.ndarray) -> np.ndarray:
    """(people, all regions' bands, cells): each cell's share of each band, for the network's grid of features."""
    count, height, _ = labels.shape
    parts = []
    for region, bands in BANDS.items():
        packed = np.packbits(reid_sdk.region_mask(labels, region))  # a byte for each row of each cell
        areas = np.bitwise_count(packed).reshape(count, height, -1).astype(np.float32)
        weights = band_weights(np.einsum("pyx->py", areas), bands, padding=8)
        by_cell_row = weights.reshape(count, bands, height // _CELL, _CELL).swapaxes(1, 2)
        parts.append(by_cell_row @ areas.reshape(count, height // _CELL, _CELL, -1))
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
    version = "1"
    weight = 1.0
    regions = tuple(BANDS)
    dtype = np.float16
    calibrated_size = {"body": 176, "upper_clothes": 48, "pants": 24, "shoes": 12, "hair": 8}

    def files(self) -> list[Path]:
        return [_MODEL, _PROJECTIONS]

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        model, sums = reid_sdk.OnnxModel.cached(_MODEL, self.device), []
        for some in cache_sized(len(people)):
            grids = model(network_input(people.pixels[some]))
            sums.append(pooling_weights(people.labels[some]) @ grids.reshape(len(grids), -1, WIDTH).astype(np.float32))
        features = np.concatenate(sums) * stored_arrays(_PROJECTIONS)["step"]
        vectors = by_region(project(np.sqrt(features + FEATURE_FLOOR), _PROJECTIONS, "bands"))
        return {region: Vectors(vectors[region], people.has(region)) for region in regions}
