"""Trains the papers' supervised autoencoder, on invented cloth and on the real tops of which SigLIP is sure."""

import copy
from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

import reid_sdk
from reid_sdk import LABEL_IDS
from reid_sdk_plugins.channels.paper.sae import CENTRES, MODEL, RADIUS, UNIT, network_input, windows
from reid_sdk_plugins.trunk import PATTERNS
from training.backbone import Residual, conv
from training.export import export
from training.fitting import as_tensor, centred, fit
from training.lessons import fabrics
from training.lessons.cloth import Garment, Tailor, as_recorded
from training.lessons.people import People
from training.lessons.scenes import Scenes
from training.lessons.shot import SURE_OF_PATTERN

BATCH, SAMPLES, STEPS = 128, 50_000, 3_000
_ODDS = (0.33, 0.18, 0.19, 0.07, 0.08, 0.15)
_STREET_ODDS = (0.6, 0.08, 0.08, 0.03, 0.03, 0.18)  # patterns are rarer in the street than in the lessons


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(4, 16, 5, 2), conv(16, 48, 3, 2), conv(48, 64, 3, 2), Residual(conv(64, 64, 3))
        )
        self.hidden = nn.Sequential(nn.Linear(128, 96), nn.ReLU())
        self.latent = nn.Linear(96, 2)
        self.classes = nn.Linear(96, len(PATTERNS))

    def heads(self, cloth: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.layers(cloth)
        hidden = self.hidden(torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1))
        return self.latent(hidden), self.classes(hidden)

    def shipped(self, cloth: torch.Tensor) -> torch.Tensor:
        """The latent point, then the class probabilities."""
        point, logits = self.heads(cloth)
        prior = (torch.tensor(_STREET_ODDS) / torch.tensor(_ODDS)).log()
        return torch.cat([point, (logits + prior).softmax(1)], 1)


class Autoencoder(nn.Module):
    """Two numbers cannot hold a pattern's phase, so the decoder rebuilds the cloth's power spectrum."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = nn.Sequential(nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, 12 * 6))
        self.classifier = nn.Linear(2, len(PATTERNS))

    def loss(self, cloth: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
        point, logits = self.encoder.heads(cloth)
        spectrum = functional.avg_pool2d(torch.fft.rfft2(cloth[:, 1]).abs(), 4).log1p().flatten(1)
        distance = (point.float() - as_tensor(CENTRES)[classes]).norm(dim=1)
        geometric = torch.expm1((distance - RADIUS).relu()).mean()
        classification = functional.cross_entropy(logits, classes) + 0.2 * functional.cross_entropy(
            self.classifier(point), classes
        )
        return classification + 0.3 * geometric + 0.2 * functional.mse_loss(self.decoder(point).float(), spectrum)


class Lessons:
    def __init__(self, people: People, seed: int) -> None:
        self.people, self.rng = people, np.random.default_rng(seed)
        self.scenes = Scenes(people, self.rng)
        self.tailor = Tailor(self.scenes)

    def invented(self) -> tuple[np.ndarray, int]:
        pattern = int(self.rng.choice(len(PATTERNS), p=_ODDS))
        return self.film(*self.tailor.in_pattern(PATTERNS[pattern])), pattern

    def film(self, garment: Garment, image: np.ndarray | None = None, sharp: bool = False) -> np.ndarray:
        """The encoder's input for one shot, with the mask as imperfect as a parser's."""
        rng, (index, region) = self.rng, garment
        image, labels = (self.people.images[index] if image is None else image).copy(), self.people.labels[index].copy()
        if not sharp:
            self.tailor.wear(image, labels if rng.random() < 0.3 else labels.copy(), region)
        picture, labels = self.scenes.crop(image, labels, keep_street=True, clutter=1e-6 if sharp else 0.4)
        mask: np.ndarray = (labels == LABEL_IDS[region]).astype(np.float32)
        if not sharp:
            if rng.random() < 0.3:  # it spills over the hem or the collar, and the step there is no stripe
                spill = int(rng.integers(3, 14))
                mask = cv2.dilate(mask, np.ones((spill, 1), np.uint8), anchor=(0, int(rng.choice((0, -1, spill - 1)))))
            mask = cv2.GaussianBlur(mask, (0, 0), 1.5) + fabrics.noise(mask.shape, (12, 6), rng) * 0.13
            picture = as_recorded(picture, rng)
        person = reid_sdk.People(picture[None], (mask > 0.5).astype(np.uint8)[None] * np.uint8(LABEL_IDS[region]))
        return np.asarray(windows(person, region)[0])


def _real_garments(people: People) -> list[list[Garment]]:
    """Per pattern, the tops of which SigLIP is sure."""
    sure = people.patterns > SURE_OF_PATTERN
    return [[(int(index), "upper_clothes") for index in np.flatnonzero(wearers)] for wearers in sure.T]


def _samples(lessons: Lessons) -> tuple[np.ndarray, np.ndarray]:
    """Invented cloth, and a share of real garments that grows with how many there are of each pattern."""
    real, rng = _real_garments(lessons.people), lessons.rng

    def sample() -> tuple[np.ndarray, int]:
        pattern = int(rng.choice(len(PATTERNS), p=_ODDS))
        if rng.random() < min(len(real[pattern]) / 400, 0.3):
            return lessons.film(real[pattern][rng.integers(len(real[pattern]))]), pattern
        return lessons.film(*lessons.tailor.in_pattern(PATTERNS[pattern])), pattern

    cloth, classes = zip(*(sample() for _ in range(SAMPLES)), strict=True)
    return np.array(cloth), np.array(classes)


def ship(encoder: Encoder, cloth: np.ndarray) -> None:
    """With the first layer rewritten to give the same results from squares of four pixels."""
    packed = copy.deepcopy(encoder)
    kernel = functional.pad(packed.get_parameter("layers.0.0.weight").data, (0, 1, 0, 1))
    stem = nn.Conv2d(16, len(kernel), 3, padding=1, bias=False)
    stem.weight.data = kernel.unflatten(3, (3, 2)).unflatten(2, (3, 2)).permute(0, 3, 5, 1, 2, 4).flatten(1, 3)
    packed.set_submodule("layers.0.0", stem)
    export(packed, MODEL, network_input(cloth), UNIT)


def build() -> None:
    torch.manual_seed(0)
    model, (cloth, classes) = Autoencoder(), _samples(Lessons(People(), seed=0))

    def losses(first: int) -> Iterator[torch.Tensor]:
        for step in count(first):
            rng = np.random.default_rng(step)
            chosen = rng.integers(len(cloth), size=BATCH)
            batch = centred(cloth[chosen][..., [*rng.permutation(3), 3]], UNIT)
            yield model.loss(batch.flip(3) if rng.random() < 0.5 else batch, as_tensor(classes[chosen]))

    fit(model, losses, steps=STEPS, rate=5e-3, name="sae", orthogonal=True)
    ship(model.encoder, cloth[:2048])
