"""The one network that the default parser and channels share. See docs/method/models.md.

Each of them asks for `shared(run, device)`, so it runs once for a batch, whichever of them are in use.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

import reid_sdk
from reid_sdk_plugins.networks import MIDDLE, WEIGHTS, cache_sized, patches, stored_arrays

Device = Literal["cpu", "cuda"]
MODEL, TABLES = WEIGHTS / "trunk.onnx", WEIGHTS / "trunk.npz"
CELL = 8
"""The side, in pixels, of a cell of the network's grids."""
KINDS = (
    "long trousers", "jeans", "shorts", "skirt", "dress", "coat", "short sleeves", "long hair", "hat",
    "backpack", "shoulder bag", "handbag",
)  # fmt: skip
HEADCOUNTS = ("nobody", "one person", "several people")
PATTERNS = ("uniform", "horizontal", "checkered", "vertical", "dots", "print")
COLOURS = ("black", "white", "grey", "red", "pink", "orange", "brown", "beige", "yellow", "green", "blue", "purple")
PATTERNED, COLOURED = ("upper_clothes", "pants"), ("upper_clothes", "pants", "shoes")
"""The regions whose patterns, and whose colours, it was taught."""
_SHADOWS_LIFTED = np.rint(255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)
_EVENED_UNIT, _SPREAD_FLOOR = 36, 8  # levels per standard deviation, and what keeps a flat picture's noise small


class Heads(NamedTuple):
    """What the network gives for some crops. All but the last are bytes, as it leaves them."""

    regions: np.ndarray
    """(n, logits of four squares of 2 x 2 pixels, 32, 16)."""
    appearance: np.ndarray
    """(n, 16, 8, features)."""
    cloth: np.ndarray
    """(n, 16, 8, logits of the patterns and then of the colours)."""
    person: np.ndarray
    """(n, logits of the kinds and then of the headcounts)."""


def files() -> list[Path]:
    return [MODEL, TABLES]


def _evened(picture: np.ndarray) -> np.ndarray:
    """The picture with each colour's mean and spread evened out, which no cast changes."""
    means, spreads = (values.ravel() for values in cv2.meanStdDev(picture))
    gains = _EVENED_UNIT / np.hypot(spreads, _SPREAD_FLOOR)
    return cv2.transform(picture, np.column_stack([np.diag(gains), MIDDLE - means * gains]))


def network_input(pixels: np.ndarray) -> np.ndarray:
    """Patches of each crop, beside those of an evened copy in which dark clothes show their details."""
    plain = patches(pixels)
    lifted = cv2.LUT(plain.reshape(len(pixels), -1), _SHADOWS_LIFTED).reshape(pixels.shape)
    return np.concatenate([plain, np.reshape([_evened(picture) for picture in lifted], plain.shape)], axis=3)


def run(pixels: np.ndarray, device: Device) -> Heads:
    model = reid_sdk.OnnxModel.cached(MODEL, device)
    parts = [model.outputs(network_input(pixels[some])) for some in cache_sized(len(pixels))]
    return Heads(*map(np.concatenate, zip(*parts, strict=True)))


def cell_areas(labels: np.ndarray, region: str) -> np.ndarray:
    """(people, 128, 8): how many of the region's pixels each row of each cell holds."""
    packed = np.packbits(reid_sdk.region_mask(labels, region))  # a byte for each row of each cell
    return np.bitwise_count(packed).reshape(*labels.shape[:2], -1).astype(np.float32)


def cell_shares(labels: np.ndarray, region: str) -> np.ndarray:
    """(people, cells): each cell's share of the region. Cells that it fills count most, as edges mislead."""
    by_row = cell_areas(labels, region).reshape(len(labels), -1, CELL, labels.shape[2] // CELL)
    weights = np.square(np.einsum("pyrx->pyx", by_row)).reshape(len(labels), -1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(1))


def _cloth_logits(people: reid_sdk.People, region: str, device: Device) -> np.ndarray:
    cells = people.shared(run, device).cloth
    levels = cell_shares(people.labels, region)[:, None] @ cells.reshape(len(people), -1, cells.shape[-1])
    return np.asarray(levels[:, 0] * stored_arrays(TABLES)["cloth step"])


def pattern_chances(people: reid_sdk.People, region: str, device: Device) -> np.ndarray:
    return softmax(_cloth_logits(people, region, device)[:, : len(PATTERNS)])


def colour_chances(people: reid_sdk.People, region: str, device: Device) -> np.ndarray:
    return softmax(_cloth_logits(people, region, device)[:, len(PATTERNS) :][:, : len(COLOURS)])


def kind_chances(people: reid_sdk.People, device: Device) -> dict[str, np.ndarray]:
    return dict(zip(KINDS, 0.5 + 0.5 * np.tanh(people.shared(run, device).person.T / 2), strict=False))


def headcount_chances(people: reid_sdk.People, device: Device) -> np.ndarray:
    return softmax(people.shared(run, device).person[:, len(KINDS) :][:, : len(HEADCOUNTS)])


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
