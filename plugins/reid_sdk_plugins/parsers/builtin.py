"""The parser that we train and ship. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reid_sdk import LABEL_IDS, LABELS, Crop, OnnxModel, Parser
from reid_sdk_plugins.networks import WEIGHTS, cache_sized

_MODEL = WEIGHTS / "parser.onnx"
TOO_SMALL = {"sunglasses": "face", "gloves": "arms", "socks": "shoes"}
"""The regions that cannot be found at this size, and what they count as."""
CLASSES = tuple(label for label in LABELS if label not in TOO_SMALL)
_LABEL_OF = np.array([LABEL_IDS[label] for label in CLASSES], np.uint8)


def network_input(pictures: np.ndarray) -> np.ndarray:
    from reid_sdk_plugins.kernels import patches

    return patches(pictures[:, None])


class BuiltinParser(Parser):
    name = "builtin"
    version = "1"
    regions = CLASSES[1:]

    def files(self) -> list[Path]:
        return [_MODEL]

    def parse(self, crops: Sequence[Crop]) -> np.ndarray:
        from reid_sdk_plugins.parsers.kernels import winning_labels

        model = OnnxModel.cached(_MODEL, self.device)
        pictures = [crop.pixels for crop in crops]
        parts = (model(network_input(np.array(pictures[some]))) for some in cache_sized(len(crops)))
        return np.concatenate(
            [winning_labels(part.reshape(len(part), 2, 2, -1, *part.shape[2:]), _LABEL_OF) for part in parts]
        )
