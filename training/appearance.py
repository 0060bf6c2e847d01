"""Train the appearance network: two shots of one invented person must match, look-alikes must not."""

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from reid_sdk_plugins.channels.appearance import (
    BANDS,
    EVENED_UNIT,
    VARIANCE_FLOOR,
    by_region,
    network_input,
    pooling_weights,
)
from reid_sdk_plugins.networks import MIDDLE
from training import backbone, fabrics
from training.backbone import conv
from training.camera import Camera
from training.export import RGB, doubled, export
from training.fitting import as_batch, fit
from training.people import People
from training.scenes import Sample, Scenes
from training.wardrobe import Identity, Wardrobe

STEPS, IDENTITIES, TEMPERATURE = 10_000, 48, 0.07
HARSHNESS = (0.3, 0.3, 0.5, 0.5, 0.8, 1.2, 2.2, 3.5)
WIDTH, BAND_SIZE = 192, 40
REGION_WEIGHTS = {"body": 0.6, "upper_clothes": 0.2, "pants": 0.12, "shoes": 0.04, "hair": 0.04}


class Appearance(nn.Module):
    """Features on a 16 x 8 grid. The channel pools them in bands of each region, and projects each band."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(stages := backbone.stages(strides=(2, 1)))
        # The stem also sees the crop standardised per colour, which no cast or haze changes.
        stem = stages[0].get_submodule("0.0")
        stem.weight = nn.Parameter(stem.get_parameter("weight").data.repeat(1, 2, 1, 1) / 2)
        self.deep = conv(96 + 128, WIDTH, relu=False)
        self.shallow = conv(64, WIDTH, relu=False)
        self.band_norm = nn.BatchNorm1d(sum(BANDS.values()) * WIDTH, affine=False)
        self.band_matrix = nn.Parameter(torch.randn(sum(BANDS.values()), WIDTH, BAND_SIZE) / WIDTH**0.5)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.shipped(torch.cat([images, functional.instance_norm(images, eps=VARIANCE_FLOOR)], 1))

    def shipped(self, planes: torch.Tensor) -> torch.Tensor:
        shallow = self.stages[1](self.stages[0](planes))
        middle = self.stages[2](shallow)
        deep = self.deep(torch.cat([middle, self.stages[3](middle)], 1))
        features = (self.shallow(shallow) + doubled(deep)).relu()
        return features.permute(0, 2, 3, 1).flatten(1, 2)

    def embed(self, images: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        pooled = ((pooling @ self(images)).float() + 1e-3).sqrt()
        bands = self.band_norm(pooled.flatten(1)).view_as(pooled)
        return (bands.transpose(0, 1) @ self.band_matrix).transpose(0, 1)

    def projection(self) -> dict[str, np.ndarray]:
        mean, variance = (self.band_norm.get_buffer(name).view(-1, WIDTH) for name in ("running_mean", "running_var"))
        return {
            "bands mean": mean.numpy(),
            "bands matrix": (self.band_matrix.detach() / (variance + 1e-5).sqrt()[..., None]).numpy(),
        }


class Lessons:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        people = People()
        self.wardrobe, self.scenes = Wardrobe(people, self.rng), Scenes(people, self.rng)

    def _look_alikes(self, count: int) -> list[Identity]:
        """People who share a cut, a garment or a colour, so that only details tell them apart."""
        rng, wardrobe = self.rng, self.wardrobe
        shared_cut = wardrobe.random_cut()
        colours = {"top": fabrics.colour(rng), "bottom": fabrics.colour(rng) * rng.choice((0.3, 1))}
        shared = {garment: wardrobe.garment(garment) for garment in colours}
        if rng.random() < 0.5:
            colours = {garment: np.median(tile[::6, ::6], (0, 1)) for garment, tile in shared.items()}
        people = []
        for _ in range(count):
            chosen = {}
            for garment, colour in colours.items():
                kind = rng.random()
                chosen[garment] = (
                    shared[garment] if kind < 0.22 else wardrobe.garment(garment, colour if kind < 0.72 else None)
                )
            chosen["shoes"] = (
                wardrobe.garment("shoes") if rng.random() < 0.6 else wardrobe.wrap(wardrobe.borrow("shoes"))
            )
            if rng.random() < 0.6:
                chosen["hair"] = np.tile(
                    fabrics.dye(wardrobe.borrow("hair"), np.full(3, rng.uniform(18, 45))), (1, 2, 1)
                )
            people.append(wardrobe.identity(shared_cut if rng.random() < 0.4 else wardrobe.random_cut(), chosen))
        return people

    def _shot(self, identity: Identity, first: bool) -> Sample:
        rng = self.rng
        posed = self.wardrobe.photo(identity) if identity.is_real and first else self.wardrobe.dress(identity)
        picture, labels = self.scenes.crop(*posed, keep_street=rng.random() < 0.3, clutter=1.3, build=identity.build)
        return Camera.random(rng, rng.choice(HARSHNESS)).film(picture, rng), _as_parsed(labels, rng)

    def batch(self) -> Sample:
        people = [person for _ in range(2) for person in self._look_alikes(19)]
        people += [self.wardrobe.real_identity(cut) for cut in self.wardrobe.dressed_alike(IDENTITIES - len(people))]
        pictures, labels = zip(
            *(self._shot(person, first) for first in (True, False) for person in people), strict=True
        )
        return np.stack(pictures), np.stack(labels)


def _loss(model: Appearance, images: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
    embeddings, shown = by_region(model.embed(images, pooling)), by_region(pooling)
    with torch.autocast("cpu", enabled=False):
        joined = torch.cat([
            functional.normalize(embeddings[region].float()) * (shown[region].sum(1, keepdim=True) > 0.5) * weight**0.5
            for region, weight in REGION_WEIGHTS.items()
        ], 1)  # fmt: skip
        logits = joined @ joined.T / TEMPERATURE - 1e4 * torch.eye(len(joined))
        return functional.cross_entropy(logits, torch.arange(len(joined)).roll(len(joined) // 2))


def _as_parsed(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Labels with their edges astray, as the parser's will be."""
    y, x = np.indices(labels.shape, np.float32)
    drift_x, drift_y = (fabrics.noise(labels.shape, (7, 4), rng) * np.float32(size) for size in (1.5, 2))
    return cv2.remap(labels, x + drift_x, y + drift_y, cv2.INTER_NEAREST)


def ship(model: Appearance, lessons: Lessons) -> None:
    examples = [network_input(lessons.batch()[0][:32]) for _ in range(16)]
    network = export(model, "appearance", examples, RGB + 3 * [(MIDDLE, EVENED_UNIT)])
    np.savez(network.with_suffix(".npz"), allow_pickle=False, **model.projection())


def main() -> None:
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    lessons, model = Lessons(seed=0), Appearance()
    graded = torch.compile(_loss)

    def loss() -> torch.Tensor:
        pictures, labels = lessons.batch()
        return graded(model, as_batch(pictures), torch.from_numpy(pooling_weights(labels)))

    fit(model, loss, steps=STEPS, rate=2e-3, name="appearance")
    ship(model, lessons)


if __name__ == "__main__":
    main()
