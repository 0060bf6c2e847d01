"""The parser that we train and ship. See docs/method/models.md."""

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
    """The network's output, which holds a square of four cells at each position, as (classes, people, 66, 34).

    Each person's 64 x 32 cells have a border that repeats their edge.
    """
    count, _, rows, columns = output.shape
    squares = output.reshape(count, 2, 2, -1, rows, columns)[:, :, :, : len(CLASSES)]  # the rest is padding
    cells = np.empty((len(CLASSES), count, 2 * rows + 2, 2 * columns + 2), np.uint8)
    for down, across in np.ndindex(2, 2):
        cells[..., 1 + down : -1 : 2, 1 + across : -1 : 2] = squares[:, down, across].swapaxes(0, 1)
    cells[..., 0], cells[..., -1] = cells[..., 1], cells[..., -2]
    cells[..., 0, :], cells[..., -1, :] = cells[..., 1, :], cells[..., -2, :]
    return cells


def winning_labels(output: np.ndarray) -> np.ndarray:
    """(people, 128, 64): the best label at each pixel, once the logits are enlarged twofold, bilinearly.

    A cell covers four pixels. Along each axis, a pixel takes three parts of its own cell and one of the nearer
    neighbour. With all cells in one line, a neighbour is a fixed step away, and only the borders get wrong ones.
    """
    cells = _cell_logits(output)
    _, count, height, width = cells.shape
    line = cells.reshape(len(CLASSES), -1).astype(np.uint16)
    winners, thrice = np.zeros((2, 2, line.shape[1]), np.uint8), 3 * line[:, width:-width]
    for down, above_or_below in enumerate((line[:, : -2 * width], line[:, 2 * width :])):
        rows = thrice + above_or_below
        own = 3 * rows[:, 1:-1]
        for across, left_or_right in enumerate((rows[:, :-2], rows[:, 2:])):
            winners[down, across, width + 1 : -width - 1] = _best_labels(own + left_or_right)
    labels = np.empty((count, 2 * height, 2 * width), np.uint8)
    for down, across in np.ndindex(2, 2):
        labels[:, down::2, across::2] = winners[down, across].reshape(count, height, width)
    return labels[:, 2:-2, 2:-2]


def _best_labels(logits: np.ndarray) -> np.ndarray:
    """As `argmax` along the first axis, which takes six times as long. Of equal logits, the highest label wins."""
    is_best = (logits == logits.max(axis=0)).view(np.uint8)
    return np.asarray((is_best * _LABEL_OF[:, None]).max(axis=0))


class BuiltinParser(Parser):
    name = "builtin"
    version = "1"
    regions = CLASSES[1:]

    def files(self) -> list[Path]:
        return [_MODEL]

    def parse(self, crops: Sequence[Crop]) -> np.ndarray:
        model = OnnxModel.cached(_MODEL, self.device)
        pictures = np.array([crop.pixels for crop in crops])
        outputs = (model(patches(pictures[some])) for some in cache_sized(len(crops)))
        return np.concatenate([winning_labels(part[few]) for part in outputs for few in cache_sized(len(part), 4)])
