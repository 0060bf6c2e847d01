"""Train the appearance network: two shots of one invented person must match, look-alikes must not.

A full-sized network learns first, and then teaches the slim one that ships.
"""

import copy
from collections import deque
from itertools import accumulate, count

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from reid_sdk import Crop
from reid_sdk_plugins.channels.appearance import (
    BANDS,
    FEATURE_FLOOR,
    VARIANCE_FLOOR,
    WIDTH,
    by_region,
    network_input,
    pooling_weights,
)
from reid_sdk_plugins.parsers.builtin import BuiltinParser
from training import backbone
from training.appearance_lessons import Lessons
from training.backbone import conv
from training.export import doubled, export, output_step
from training.fitting import as_batch, centred, fit

FULL_STEPS, SLIM_STEPS, POLISH_STEPS = 10_000, 9_000, 12_000
BAND_SIZE, UNIT = 40, 48
REGION_WEIGHTS = {"body": 0.6, "upper_clothes": 0.2, "pants": 0.12, "shoes": 0.04, "hair": 0.04}
_LARGEST_ACTIVATION = 12  # left alone, a few grow a hundred times larger, and take up the whole 8-bit range
_REPLAYS, _KEPT_BATCHES = 3, 600  # making a batch takes longer than the slim network does to learn from it


class Bands(nn.Module):
    """What the channel does with a network's grid of features: pool them in bands of each region, and project those."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(sum(BANDS.values()) * WIDTH, affine=False)
        self.matrix = nn.Parameter(torch.randn(sum(BANDS.values()), WIDTH, BAND_SIZE) / WIDTH**0.5)

    def forward(self, grid: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        """One vector a person, whose dot products are the weighted cosines of the regions."""
        pooled = ((pooling @ grid.flatten(1, 2)).float() + FEATURE_FLOOR).sqrt()
        bands = (self.norm(pooled.flatten(1)).view_as(pooled).transpose(0, 1) @ self.matrix).transpose(0, 1)
        embeddings, shown = by_region(bands.float()), by_region(pooling)
        return torch.cat([
            functional.normalize(embeddings[region]) * (shown[region].sum(1, keepdim=True) > 0.5) * weight**0.5
            for region, weight in REGION_WEIGHTS.items()
        ], 1)  # fmt: skip

    def projection(self) -> dict[str, np.ndarray]:
        mean, variance = (self.norm.get_buffer(name).view(-1, WIDTH) for name in ("running_mean", "running_var"))
        return {
            "bands mean": mean.numpy(),
            "bands matrix": (self.matrix.detach() / (variance + 1e-5).sqrt()[..., None]).numpy(),
        }


def _grid(shallow: torch.Tensor, deep: torch.Tensor) -> torch.Tensor:
    """(n, 16, 8, WIDTH)."""
    return (shallow + doubled(deep)).relu().permute(0, 2, 3, 1)


class Full(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(stages := backbone.stages(strides=(2, 1)))
        # The stem also sees the crop standardised per colour, which no cast or haze changes.
        stem = stages[0].get_submodule("0.0")
        stem.weight = nn.Parameter(stem.get_parameter("weight").data.repeat(1, 2, 1, 1) / 2)
        self.deep = conv(96 + 128, WIDTH, relu=False)
        self.shallow = conv(64, WIDTH, relu=False)
        self.bands = Bands()

    def forward(self, images: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        planes = torch.cat([images, functional.instance_norm(images, eps=VARIANCE_FLOOR)], 1)
        shallow = self.stages[1](self.stages[0](planes))
        middle = self.stages[2](shallow)
        deep = self.deep(torch.cat([middle, self.stages[3](middle)], 1))
        return self.bands(_grid(self.shallow(shallow), deep), pooling)  # type: ignore[no-any-return]


class Slim(nn.Module):
    """The full network with one layer on 4 x 4 patches for its first stage, less two blocks and its last stage."""

    def __init__(self, full: Full) -> None:
        super().__init__()
        full = copy.deepcopy(full)
        self.early = nn.Sequential(conv(96, 32), full.stages[1])
        self.middle = backbone.keeping(full.stages[2], (0, 1, 4, 5))
        self.deep, self.shallow, self.bands = conv(96, WIDTH, relu=False), full.shallow, full.bands

    def _features(self, patches: torch.Tensor) -> tuple[torch.Tensor, list[torch.Tensor]]:
        shallow, *stream = accumulate(self.middle, lambda features, block: block(features), initial=self.early(patches))
        return _grid(self.shallow(shallow), self.deep(stream[-1])), stream

    def shipped(self, patches: torch.Tensor) -> torch.Tensor:
        return self._features(patches)[0]

    def forward(self, patches: torch.Tensor, pooling: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The people's vectors, and by how much the activations are too large."""
        grid, stream = self._features(patches)
        excess = torch.stack([(features.abs() - _LARGEST_ACTIVATION).relu().mean() for features in stream]).sum()
        return self.bands(grid, pooling), excess


def _contrast(people: torch.Tensor, temperature: float = 0.07) -> torch.Tensor:
    """The second half of a batch shows the people of the first."""
    with torch.autocast("cpu", enabled=False):
        logits = people @ people.T / temperature - 1e4 * torch.eye(len(people))
        return functional.cross_entropy(logits, torch.arange(len(people)).roll(len(people) // 2))


def train_full(lessons: Lessons) -> Full:
    full = Full()
    graded = torch.compile(lambda images, pooling: _contrast(full(images, pooling)))

    def loss() -> torch.Tensor:
        pictures, labels = lessons.batch()
        return graded(as_batch(pictures), torch.from_numpy(pooling_weights(labels)))

    fit(full, loss, steps=FULL_STEPS, rate=2e-3, name="appearance-full")
    return full


def train_slim(full: Full, lessons: Lessons) -> Slim:
    slim, parser, steps = Slim(full), BuiltinParser(), count()
    kept: deque[tuple[np.ndarray, torch.Tensor, torch.Tensor]] = deque(maxlen=_KEPT_BATCHES)

    @torch.compile
    def graded(patches: torch.Tensor, pooling: torch.Tensor, taught: torch.Tensor, polishing: bool) -> torch.Tensor:
        people, excess = slim(patches, pooling)
        contrast = 6 * _contrast(people, 0.05) if polishing else 0.3 * _contrast(people)
        return 8 * (people - taught).square().sum(1).mean() + contrast + 3 * excess  # type: ignore[no-any-return]

    def loss(polishing: bool) -> torch.Tensor:
        slim.train(not polishing)  # a batch of look-alikes has statistics of its own, which the channel never sees
        if next(steps) % _REPLAYS == 0:
            pictures = lessons.batch()[0]
            pooling = torch.from_numpy(pooling_weights(parser.parse([Crop(picture) for picture in pictures])))
            with torch.no_grad():
                kept.append((pictures, pooling, full(as_batch(pictures), pooling)))
        pictures, pooling, taught = kept[lessons.rng.integers(len(kept))]
        if lessons.rng.random() < 0.5:  # a mirror image is the same person
            pictures, pooling = pictures[:, :, ::-1].copy(), pooling.unflatten(2, (16, 8)).flip(3).flatten(2)
        return graded(centred(network_input(pictures), UNIT), pooling, taught, polishing)

    fit(slim, lambda: loss(False), steps=SLIM_STEPS, rate=4e-3, name="appearance-slim")
    fit(slim, lambda: loss(True), steps=POLISH_STEPS, rate=1.2e-3, name="appearance")
    return slim


def ship(slim: Slim, lessons: Lessons) -> None:
    examples = [network_input(lessons.batch()[0][:32]) for _ in range(16)]
    network = export(slim, "appearance", examples, UNIT, byte_output=True)
    np.savez(network.with_suffix(".npz"), allow_pickle=False, step=output_step(network), **slim.bands.projection())


def main() -> None:
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    lessons = Lessons(seed=0)
    ship(train_slim(train_full(lessons), lessons), lessons)


if __name__ == "__main__":
    main()
