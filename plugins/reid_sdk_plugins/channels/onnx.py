"""The user's own embedding model, which gets calibration and re-ranking like any other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.image_model import ImageModel


class OnnxEmbedding(reid_sdk.EmbeddingChannel):
    name = "onnx"
    version = "1"
    weight = 1.0
    regions = ("body",)
    dtype = np.float16
    calibrated_size = 192
    Options = ImageModel

    def files(self) -> list[Path]:
        return [self.options.locate()]

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        embeddings = self.options.run(list(people.pixels), self.device).reshape(len(people), -1)
        return {"body": Vectors(self.prepare(embeddings), np.ones(len(people), bool))}
