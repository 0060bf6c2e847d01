"""Cloth patterns, from a supervised autoencoder whose 2-D latent space is laid out in advance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

import reid_sdk
from reid_sdk import Attribute, Pattern, People, Vectors
from reid_sdk_plugins.networks import WEIGHTS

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
    from reid_sdk_plugins.channels.kernels import cloth_windows

    return cloth_windows(people.pixels, people.labels, reid_sdk.LABEL_IDS[region], WINDOW, UNIT)


def network_input(cloth: np.ndarray) -> np.ndarray:
    """Windows as (n, 24, 24, 16): a square of four pixels at each position, which onnxruntime convolves faster."""
    pairs = cloth.reshape(len(cloth), WINDOW // 2, 2, -1).view(np.uint64)
    return pairs.transpose(0, 1, 3, 2).copy().view(np.uint8)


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
        return np.minimum(sum(np.minimum(queries[:, [index]], gallery[:, index]) for index in range(len(PATTERNS))), 1)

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
