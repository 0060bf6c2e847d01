"""The parser that we train and ship. See docs/models.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reid_sdk import LABEL_IDS, LABELS, Crop, OnnxModel, Parser
from reid_sdk_plugins.networks import WEIGHTS, cache_sized, patches

_MODEL = WEIGHTS / "parser.onnx"
TOO_SMALL = {"sunglasses": "face", "gloves": "arms", "socks": "shoes"}
"""The regions that cannot be found at this size, and what they count as."""
CLASSES = tuple(label for label in LABELS if label not in TOO_SMALL)
_LABEL_OF = np.array([LABEL_IDS[label] for label in CLASSES], np.uint8)


def _cell_logits(output: np.ndarray) -> np.ndarray:
    """The network's output, which holds a square of four cells at each position, as (classes, 64, people, 32)."""
    count, _, rows, columns = output.shape
    squares = output.reshape(count, 2, 2, -1, rows, columns)[:, :, :, : len(CLASSES)]  # the rest is padding
    cells = np.empty((len(CLASSES), 2 * rows, count, 2 * columns), np.uint8)
    for down, across in np.ndindex(2, 2):
        cells[:, down::2, :, across::2] = squares[:, down, across].transpose(1, 2, 0, 3)
    return cells


def winning_labels(output: np.ndarray) -> np.ndarray:
    """(people, 128, 64): the best label at each pixel, once the logits are enlarged twofold, bilinearly.

    A cell covers four pixels. Along each axis, a pixel takes three parts of its own cell and one of the nearer
    neighbour. The people stand side by side in one wide picture, with a border of one cell around each.
    """
    cells = np.pad(_cell_logits(output), ((0, 0), (1, 1), (0, 0), (1, 1)), "edge")
    _, height, count, width = cells.shape
    wide = cells.reshape(len(CLASSES), height, count * width).astype(np.uint16)
    labels = np.empty((count, 2 * (height - 2), 2 * (width - 2)), np.uint8)
    for down, above_or_below in enumerate((wide[:, :-2], wide[:, 2:])):
        rows = 3 * wide[:, 1:-1] + above_or_below
        for across, shift in enumerate((1, -1)):
            winners = _best_labels(3 * rows + np.roll(rows, shift))
            labels[:, down::2, across::2] = winners.reshape(-1, count, width)[..., 1:-1].swapaxes(0, 1)
    return labels


def _best_labels(logits: np.ndarray) -> np.ndarray:
    """As `argmax` along the first axis, which takes six times as long. Of equal logits, the highest label wins."""
    is_best = (logits == logits.max(axis=0)).view(np.uint8)
    return np.asarray((is_best * _LABEL_OF[:, None, None]).max(axis=0))


class BuiltinParser(Parser):
    name = "builtin"
    version = "1"
    regions = CLASSES[1:]

    def files(self) -> list[Path]:
        return [_MODEL]

    def parse(self, crops: Sequence[Crop]) -> np.ndarray:
        model = OnnxModel.cached(_MODEL, self.device)
        pictures = np.array([crop.pixels for crop in crops])
        return np.concatenate([winning_labels(model(patches(pictures[some]))) for some in cache_sized(len(crops), 8)])
