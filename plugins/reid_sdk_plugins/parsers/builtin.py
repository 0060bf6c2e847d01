"""The parser that we train and ship. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from reid_sdk import LABEL_IDS, LABELS, Crop, OnnxModel, Parser
from reid_sdk_plugins.networks import WEIGHTS

_MODEL = WEIGHTS / "parser.onnx"
# The network is taught these too, but misses them too often at this size for us to declare them.
_MERGED = {"sunglasses": "face", "gloves": "arms", "socks": "shoes"}
_LABEL_OF = np.array([LABEL_IDS[_MERGED.get(label, label)] for label in LABELS], np.uint8)


def network_input(pictures: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    return cv2.cvtColor(np.vstack(list(pictures)), cv2.COLOR_RGB2RGBA).reshape(len(pictures), *pictures[0].shape[:2], 4)


class BuiltinParser(Parser):
    name = "builtin"
    version = "1"
    regions = tuple(label for label in LABELS[1:] if label not in _MERGED)

    def files(self) -> list[Path]:
        return [_MODEL]

    def parse(self, crops: Sequence[Crop]) -> np.ndarray:
        from reid_sdk_plugins.parsers.kernels import winning_labels

        model = OnnxModel.cached(_MODEL, self.device)
        # Eight at a time, so that the logits are still in the cache when they are read.
        parts = (model(network_input([crop.pixels for crop in crops[at : at + 8]])) for at in range(0, len(crops), 8))
        return np.concatenate(
            [winning_labels(part.reshape(len(part), 2, 2, -1, *part.shape[2:]), _LABEL_OF) for part in parts]
        )
