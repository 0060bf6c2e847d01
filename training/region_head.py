"""Trains the region head further on real photos. The trunk is finished by then, and stays as it is."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from torch import nn

from reid_sdk.core.labels import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH
from reid_sdk_plugins import trunk
from reid_sdk_plugins.parsers.builtin import CLASSES
from training import photos
from training.fitting import as_tensor, centred, fit, mixed_precision
from training.lessons.batches import CLASS_OF, Lessons
from training.network import UNIT, Features, Network, by_square
from training.parsed import Parsed
from training.segmentation import best_shifts, segmentation_loss

_LESSONS, _STEPS = 600, 3_000
_BALANCED = 500  # photos, all with the label maps of CCP


@torch.no_grad()
def _features(network: Network, pictures: np.ndarray) -> Features:
    with mixed_precision():
        return network.features(centred(trunk.network_input(pictures), UNIT))


@torch.no_grad()
def _balance(network: Network, people: Parsed) -> None:
    """Hats and bags are commoner in the lessons than in the street. CCP's training photos set the odds right."""
    pictures = photos.stacked(list(people.images[:_BALANCED]), CROP_SIZE)
    truth = CLASS_OF[photos.stacked(list(people.labels[:_BALANCED]), (CROP_WIDTH // 2, CROP_HEIGHT // 2))]
    logits = [network.shipped(some).regions for some in centred(trunk.network_input(pictures), UNIT).split(50)]
    squares, classes = by_square(torch.cat(logits), as_tensor(truth))
    shifts = best_shifts(squares.flatten(0, -2).cpu().numpy(), classes.flatten().cpu().numpy())
    network.get_parameter("regions.1.bias").view(4, -1)[:, : len(CLASSES)] += as_tensor(shifts)


def train(network: Network, lessons: Lessons) -> None:
    def losses(first: int) -> Iterator[torch.Tensor]:
        seen = [(_features(network, pictures), labels) for pictures, labels in map(lessons.parsing, range(_LESSONS))]
        for step in count(first):
            # Each output covers four pixels, and learns from a different one every time.
            lesson, row, column = np.random.default_rng(step).integers((_LESSONS, 2, 2))
            features, labels = seen[lesson]
            classes = as_tensor(CLASS_OF[labels[:, row::2, column::2]])
            yield segmentation_loss(*by_square(network.parse(features), classes))

    head = nn.ModuleList([network.deepening, network.enlarge, network.regions])
    fit(head, losses, steps=_STEPS, rate=3e-3, name="region-head", orthogonal=True)
    _balance(network, lessons.scenes.people)
