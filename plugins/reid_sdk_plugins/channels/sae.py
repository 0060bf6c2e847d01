"""Cloth patterns, from a supervised autoencoder whose 2-D latent space is laid out in advance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

import reid_sdk
from reid_sdk import Attribute, Pattern, People, Vectors
from reid_sdk_plugins.channels.paper.histograms import intersections
from reid_sdk_plugins.networks import MIDDLE, WEIGHTS, patches

PATTERNS = ("uniform", "horizontal", "checkered", "vertical", "dots", "print")
_ANGLES = np.linspace(0, 2 * np.pi, 5, endpoint=False)
CENTRES = np.vstack([(0, 0), 2 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])]).astype(np.float32)
RADIUS = 0.4
WINDOW = 48
UNIT = 24
"""The levels of a window that make 1 for the encoder."""
_MODEL = WEIGHTS / "sae.onnx"
_LEAST_PIXELS = 60


def windows(people: People, region: str) -> np.ndarray:
    """The encoder's input, (n, 48, 48, 4) bytes around 128: the region's colours less their mean, and its mask."""
    masks, areas = reid_sdk.region_mask(people.labels, region).view(np.uint8), people.area(region)
    tops, lefts = (_window_starts(np.einsum(sums, masks), areas.clip(1)) for sums in ("pyx->py", "pyx->px"))
    cloth = np.zeros((len(people), WINDOW, WINDOW, 3), np.uint8)
    inside = np.zeros(cloth.shape[:3], np.uint8)
    for person in np.flatnonzero(areas).tolist():
        picture, mask, top, left = people.pixels[person], masks[person], tops[person], lefts[person]
        red, green, blue, _ = cv2.mean(picture, mask)
        gain = UNIT * 4 / ((red + green + blue) / 3 + 80)  # dark cloth shows its pattern more faintly
        to_levels = [
            [gain, 0, 0, MIDDLE - gain * red],
            [0, gain, 0, MIDDLE - gain * green],
            [0, 0, gain, MIDDLE - gain * blue],
        ]
        square = np.s_[top : top + WINDOW, left : left + WINDOW]
        cloth[person], inside[person] = cv2.transform(picture[square], np.array(to_levels)), mask[square]
    marked = cv2.cvtColor(cloth.reshape(-1, WINDOW, 3), cv2.COLOR_RGB2RGBA)
    marked[..., 3] = MIDDLE + UNIT
    return cv2.copyTo(marked, inside.reshape(-1, WINDOW), np.full_like(marked, MIDDLE)).reshape(-1, WINDOW, WINDOW, 4)


def _window_starts(line_areas: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """The first row, or column, of each window: centred on the region, but within the crop."""
    length = line_areas.shape[1]
    return np.asarray((line_areas @ np.arange(length) // areas - WINDOW // 2).clip(0, length - WINDOW))


def network_input(cloth: np.ndarray) -> np.ndarray:
    return patches(cloth, side=2)


def membership(points: np.ndarray) -> np.ndarray:
    """Latent points to class shares that sum to 1, by inverse squared distance to each centre."""
    closeness = 1 / (np.square(points[:, None] - CENTRES).sum(axis=2) + 1e-6)
    return np.asarray(closeness / closeness.sum(axis=1, keepdims=True), np.float32)


class Sae(reid_sdk.Channel):
    name = "sae"
    version = "1"
    weight = 0.3
    regions = ("upper_clothes", "pants")

    class Options(reid_sdk.Options):
        vector: Literal["latent", "classes"] = "latent"
        """Paper 2's latent point, or the class probabilities from the layer before it, which rank better."""

    def files(self) -> list[Path]:
        return [_MODEL]

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        model = reid_sdk.OnnxModel.cached(_MODEL, self.device)
        columns = np.s_[:2] if self.options.vector == "latent" else np.s_[2:]
        vectors = {}
        for region in regions:
            present = people.area(region) >= _LEAST_PIXELS
            found = (
                model(network_input(windows(people, region)[present]))
                if present.any()
                else np.zeros((0, 2 + len(PATTERNS)))
            )
            vectors[region] = Vectors.spread(found[:, columns], present)
        return vectors

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return np.asfortranarray(membership(vectors) if self.options.vector == "latent" else vectors)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return intersections(queries, gallery)

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        if not isinstance(attribute, Pattern):
            return None
        return np.asarray(
            (CENTRES if self.options.vector == "latent" else np.eye(len(PATTERNS)))[PATTERNS.index(attribute.name)]
        )

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        assert isinstance(attribute, Pattern)
        return gallery[:, PATTERNS.index(attribute.name)]

    def describe(self, vector: np.ndarray, region: str) -> str:
        return str(Pattern(PATTERNS[self.prepare(vector[None]).argmax()]))
