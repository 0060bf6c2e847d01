"""The base of the channels whose vectors are chances, one for each thing that a head of the network can name."""

from pathlib import Path

import numpy as np

import reid_sdk
from reid_sdk_plugins import trunk


class Chances(reid_sdk.Channel):
    weight = 0.0
    dtype = np.float16

    def files(self) -> list[Path]:
        return trunk.files()

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return vectors.astype(np.float32)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return np.asarray(1 - np.abs(queries[:, None] - gallery).mean(axis=2))
