"""The parser that we train and ship. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reid_sdk import LABEL_IDS, LABELS, Crop, OnnxModel, Parser
from reid_sdk_plugins.networks import WEIGHTS, to_tensor

_MODEL = WEIGHTS / "parser.onnx"
# The network is taught these too, but misses them too often at this size for us to declare them.
_MERGED = {"sunglasses": "face", "gloves": "arms", "socks": "shoes"}
_LABEL_OF = np.array([LABEL_IDS[_MERGED.get(label, label)] for label in LABELS], np.uint8)


class BuiltinParser(Parser):
    name = "builtin"
    version = "1"
    regions = tuple(label for label in LABELS[1:] if label not in _MERGED)

    def files(self) -> list[Path]:
        return [_MODEL]

    def parse(self, crops: Sequence[Crop]) -> np.ndarray:
        from reid_sdk_plugins.parsers.kernels import winning_labels

        model = OnnxModel.cached(_MODEL, self.device)
        pixels = np.stack([crop.pixels for crop in crops])
        # Eight at a time, so that the logits are still in the cache when they are read.
        parts = (pixels[start : start + 8] for start in range(0, len(pixels), 8))
        return np.concatenate([winning_labels(model(to_tensor(part)), _LABEL_OF) for part in parts])
