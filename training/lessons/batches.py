"""Puts shots of every sort together, films them, and gives the arrays that one step of training takes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import cv2
import numpy as np
import torch

from reid_sdk import LABELS, region_mask
from reid_sdk.core.labels import CROP_WIDTH
from reid_sdk_plugins import trunk
from reid_sdk_plugins.channels.appearance import pooling_weights
from reid_sdk_plugins.channels.colour_names import encode, fit_table
from reid_sdk_plugins.networks import PATCH
from reid_sdk_plugins.parsers.builtin import CLASSES, TOO_SMALL
from reid_sdk_plugins.trunk import COLOURED
from training.fitting import DEVICE, spare_cores
from training.lessons import fabrics
from training.lessons.bodies import Sample
from training.lessons.camera import Camera
from training.lessons.cloth import as_recorded
from training.lessons.pairs import Pairs
from training.lessons.people import People
from training.lessons.scenes import Scenes
from training.lessons.shot import Shot
from training.lessons.singles import Singles

LESSONS_PER_STEP = 4
_HARSHNESS = (0.3, 0.3, 0.5, 0.5, 0.8, 1.2, 1.8, 3)
CLASS_OF = np.array([CLASSES.index(TOO_SMALL.get(label, label)) for label in LABELS], np.uint8)
_FIT = np.stack([fit_table(name, None, (0, 0, 0)) for name in trunk.COLOURS], axis=1)
_RUN = 25  # batches that are learned from, and then again in the mirror


class Batch(NamedTuple):
    """The first rows of each lesson are `Pairs.shots`. Cells are those of the network's 16 x 8 grid."""

    patches: torch.Tensor
    classes: torch.Tensor
    """(n, 64, 64): the classes of every second row of pixels."""
    bands: torch.Tensor
    """(n, the appearance channel's bands, cells)."""
    garments: torch.Tensor
    """(n, `COLOURED`, cells)."""
    kinds: torch.Tensor
    patterns: torch.Tensor
    colours: torch.Tensor
    headcounts: torch.Tensor

    def mirrored(self) -> Batch:
        def cells(shares: torch.Tensor) -> torch.Tensor:
            return shares.unflatten(2, (-1, CROP_WIDTH // trunk.CELL)).flip(3).flatten(2)

        patches = self.patches.unflatten(3, (-1, PATCH, 3)).flip(2, 4).flatten(3)
        return Batch(patches, self.classes.flip(2), cells(self.bands), cells(self.garments), *self[4:])


def _named_colours(shots: list[Shot]) -> np.ndarray:
    """(n, `COLOURED`, colours): how the pixels are named before a camera spoils them, joined with SigLIP's names."""
    pixels = np.array([shot.picture[1::3, 1::3] for shot in shots])
    labels = np.array([shot.labels[1::3, 1::3] for shot in shots])
    dulled = cv2.cvtColor(pixels.reshape(len(shots), -1, 3), cv2.COLOR_RGB2Lab).astype(np.float32) * (0.95, 0.8, 0.8)
    fits = _FIT[encode(np.add(dulled, (0, 25.6, 25.6)))]  # the tables are for the dull colours of surveillance
    masks = np.stack([region_mask(labels, region).reshape(len(shots), -1) for region in COLOURED], axis=1)
    with np.errstate(invalid="ignore"):
        shares = np.square(masks.astype(np.float32) @ fits)
        shares /= shares.sum(axis=2, keepdims=True)
    said = np.array([shot.colours for shot in shots])
    return np.where(np.isnan(said), shares, 0.6 * shares + 0.4 * said)


def _as_parsed(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    y, x = np.indices(labels.shape, np.float32)
    drift_x, drift_y = (fabrics.noise(labels.shape, (7, 4), rng) * np.float32(size) for size in (1.5, 2))
    return cv2.remap(labels, x + drift_x, y + drift_y, cv2.INTER_NEAREST)


class Lessons(torch.utils.data.Dataset[Batch]):
    """Each lesson follows from its number alone, so a run that is resumed sees what it would have seen."""

    def __init__(self, people: People) -> None:
        self.rng = np.random.default_rng(0)
        self.scenes = Scenes(people, self.rng)
        self.pairs, self.singles = Pairs(self.scenes), Singles(self.scenes)

    def _camera(self) -> Camera:
        camera = Camera.random(self.rng, self.rng.choice(_HARSHNESS))
        return replace(camera, resolution=1.25 * camera.resolution)

    def filmed(self, number: int) -> tuple[list[Shot], np.ndarray]:
        """A lesson's shots, and their pictures as cameras recorded them."""
        rng, singles = self.rng, self.singles
        rng.bit_generator.state = np.random.PCG64(number).state
        paired, patterned = self.pairs.shots(), [singles.patterned() for _ in range(7)]
        others = [*(singles.photo() for _ in range(32)), singles.figure(), singles.crowd(), singles.crowd()]
        others += [singles.nobody(), singles.nobody()]
        pictures = [
            *(self._camera().film(shot.picture, rng) for shot in paired),
            *(as_recorded(shot.picture, rng) for shot in patterned),
            *(Camera.random(rng, 1).film(one.picture, rng) if rng.random() < 0.55 else one.picture for one in others),
        ]
        return [*paired, *patterned, *others], np.array(pictures)

    def parsing(self, number: int) -> Sample:
        """Pictures and labels for the region head alone: nearly all real photos, and half of them as they are."""
        rng, singles = self.rng, self.singles
        rng.bit_generator.state = np.random.PCG64([1, number]).state
        shots = [*(singles.photo() for _ in range(29)), singles.figure(), singles.patterned()]
        shots.append(singles.crowd() if number % 2 else singles.nobody())
        pictures = [self._camera().film(shot.picture, rng) if rng.random() < 0.5 else shot.picture for shot in shots]
        return np.array(pictures), np.array([shot.labels for shot in shots])

    def __getitem__(self, number: int) -> Batch:
        shots, pictures = self.filmed(number)
        parsed = np.array([_as_parsed(shot.labels, self.rng) for shot in shots])
        arrays = (
            trunk.network_input(pictures),
            CLASS_OF[np.array([shot.labels[number % 2 :: 2] for shot in shots])],
            pooling_weights(parsed),
            np.stack([trunk.cell_shares(parsed, region) for region in COLOURED], axis=1),
            np.array([shot.kinds for shot in shots]),
            np.array([shot.patterns for shot in shots]),
            _named_colours(shots).astype(np.float32),
            np.array([shot.headcount for shot in shots]),
        )
        return Batch(*map(torch.from_numpy, arrays))

    def stream(self, first: int, last: int) -> Iterator[Batch]:
        """The batches of the steps from `first` on, made in other processes."""
        loader = torch.utils.data.DataLoader(
            self,
            batch_size=LESSONS_PER_STEP,
            sampler=range(first // 2 * LESSONS_PER_STEP, last // 2 * LESSONS_PER_STEP),
            num_workers=spare_cores(),
            prefetch_factor=-(-2 * _RUN // spare_cores()),
            pin_memory=DEVICE.type == "cuda",
            multiprocessing_context="fork",
        )
        batches = (Batch(*(one.to(DEVICE, non_blocking=True).flatten(0, 1) for one in batch)) for batch in loader)
        for run in batched(batches, _RUN):
            yield from run
            yield from map(Batch.mirrored, run)
