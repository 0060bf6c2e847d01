"""Train the supervised autoencoder on invented cloth, then also on the real garments that it is sure of."""

import copy

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

import reid_sdk
from reid_sdk import LABEL_IDS
from reid_sdk_plugins.channels.sae import CENTRES, PATTERNS, RADIUS, UNIT, network_input, windows
from training import fabrics
from training.backbone import Residual, conv
from training.camera import Camera
from training.export import export
from training.fitting import centred, fit
from training.people import People
from training.scenes import Scenes, add_bag
from training.wardrobe import Body

BATCH, SAMPLES, STEPS = 128, 160_000, 6_000
_ODDS = (0.33, 0.18, 0.19, 0.07, 0.08, 0.15)
_STREET_ODDS = (0.6, 0.08, 0.08, 0.03, 0.03, 0.18)  # patterns are rarer in the street than in the lessons
_REAL_GARMENTS = (5000, 35, 60, 15, 5, 400)
Garment = tuple[int, str]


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
        distance = (point.float() - torch.from_numpy(CENTRES)[classes]).norm(dim=1)
        geometric = torch.expm1((distance - RADIUS).relu()).mean()
        classification = functional.cross_entropy(logits, classes) + 0.2 * functional.cross_entropy(
            self.classifier(point), classes
        )
        return classification + 0.3 * geometric + 0.2 * functional.mse_loss(self.decoder(point).float(), spectrum)


def _draped(cloth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Narrower towards the sides of the body, sagging, and broken at the seams of the sleeves."""
    y, x = np.indices(cloth.shape[:2], np.float32)
    half = cloth.shape[1] / 2
    across = x / half - 1
    sleeve = abs(across) > rng.uniform(0.5, 1)
    x = (
        half
        + half * (across + rng.uniform(0, 0.35) * across**3)
        + fabrics.noise(x.shape, (5, 4), rng) * rng.uniform(0, 2.2)
    )
    y += half * (across**2 * rng.normal(0, 0.08) + sleeve * abs(across) * rng.normal(0.1, 0.2)) + fabrics.noise(
        x.shape, (5, 4), rng
    ) * rng.uniform(0, 1.8)
    return cv2.remap(cloth, x.astype(np.float32), y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _creased(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With the slanting folds of a walking person's shirt, which are no pattern."""
    side = 2 * max(image.shape)
    folds = fabrics.noise((side, side), (int(rng.integers(10, 24)), int(side / rng.uniform(2, 5))), rng)
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.choice((-1, 1)) * rng.uniform(12, 65), 1)
    turn[:, 2] -= side / 2 - np.array(image.shape[1::-1]) / 2
    folds = cv2.warpAffine(folds, turn, image.shape[1::-1])
    folds *= (0.7 + 0.5 * fabrics.noise(folds.shape, (7, 4), rng)).clip(0) * np.float32(rng.uniform(2, 12))
    return cv2.multiply(image, cv2.merge([cv2.convertScaleAbs(folds, beta=126)] * 3), scale=1 / 128)


def _with_ripples(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Interlacing, resizing and compression leave faint, fine ripples on plain cloth."""
    y, x = np.indices(picture.shape[:2], np.float32)
    marks = rng.standard_normal(y.shape, np.float32) * rng.uniform(0, 3)
    for angle in (rng.normal(0, 0.12), rng.uniform(0, np.pi)):
        phase = (y * np.cos(angle) + x * np.sin(angle)) / rng.uniform(2, 4.5) + 0.3 * fabrics.noise(
            y.shape, (9, 5), rng
        )
        marks = marks + np.sin(2 * np.pi * phase) * fabrics.noise(y.shape, (10, 5), rng) * rng.uniform(0, 4.5)
    return np.asarray((picture + marks[..., None]).clip(0, 255), np.uint8)


class Lessons:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.people = people = People()
        self.scenes = Scenes(people, self.rng)
        self.garments: list[Garment] = [
            (index, region)
            for region, least in (("upper_clothes", 0.07), ("pants", 0.09))
            for index in np.flatnonzero(people.area(region) > least).tolist()
        ]
        self.shading = [
            Body.of(image, labels).shading for image, labels in zip(people.images, people.labels, strict=True)
        ]
        roughness = np.array([self._roughness(garment) for garment in self.garments])
        self.smooth = roughness < np.quantile(roughness, 0.4)

    def _roughness(self, garment: Garment) -> float:
        index, region = garment
        grey = np.log(cv2.cvtColor(self.people.images[index], cv2.COLOR_RGB2GRAY) + np.float32(50))
        return float(
            np.median(abs(grey - cv2.GaussianBlur(grey, (0, 0), 2))[self.people.labels[index] == LABEL_IDS[region]])
        )

    def _cloth(self, pattern: str, shape: tuple[int, int]) -> np.ndarray:
        rng = self.rng
        graphic = pattern == "print" and rng.random() < 0.4
        period = np.exp(rng.uniform(np.log(3.8), np.log(20 if pattern == "horizontal" else 23)))
        cloth = fabrics.weave("uniform" if graphic else pattern, shape, period, rng)
        cloth = cv2.addWeighted(
            cloth, (kept := min(rng.uniform(0.35, 1.4), 1)), cv2.blur(cloth, (31, 31)), 1 - kept, 0
        ).astype(np.uint8)
        if pattern == "uniform" and rng.random() < 0.35:  # a yoke, a band or an open jacket is no stripe
            view = cloth if rng.random() < 0.6 else cloth.swapaxes(0, 1)
            start = rng.integers(len(view))
            view[start : start + rng.integers(4, 40)] = fabrics.colour(rng)
        if graphic or (pattern == "uniform" and rng.random() < 0.3):
            size = shape[1] * (rng.uniform(0.38, 0.65) if graphic else rng.uniform(0.08, 0.25))
            centre = (shape[1] * rng.normal(0.5, 0.06), shape[0] * rng.uniform(0.3, 0.55))
            fabrics.stamp(cloth, centre, size, self.scenes.street(), rng)
        return cloth

    def invented(self) -> tuple[np.ndarray, int]:
        rng = self.rng
        pattern = int(rng.choice(len(PATTERNS), p=_ODDS))
        index, region = garment = self.garments[chosen := rng.integers(len(self.garments))]
        image = self.people.images[index].copy()
        mask = (self.people.labels[index] == LABEL_IDS[region]).view(np.uint8)
        if pattern == 0 and self.smooth[chosen]:
            if rng.random() < 0.5:
                cv2.copyTo(fabrics.dye(image, fabrics.colour(rng), mask), mask, image)
        else:
            left, top, width, height = cv2.boundingRect(mask)
            box = np.s_[top : top + height, left : left + width]
            cloth = cv2.multiply(
                self._cloth(PATTERNS[pattern], (height, width)), self.shading[index][box], scale=1 / 128
            )
            cloth = _draped(cloth, rng) if pattern else cloth
            cv2.copyTo(cloth, mask[box], image[box])
        return self.film(garment, image), pattern

    def film(self, garment: Garment, image: np.ndarray | None = None, sharp: bool = False) -> np.ndarray:
        """The encoder's input for one shot, with the mask as imperfect as a parser's."""
        rng, (index, region) = self.rng, garment
        image, labels = (self.people.images[index] if image is None else image).copy(), self.people.labels[index].copy()
        if not sharp and rng.random() < 0.45:
            cv2.copyTo(_creased(image, rng), (labels == LABEL_IDS[region]).view(np.uint8), image)
        if not sharp and region == "upper_clothes" and rng.random() < 0.35:
            strap = np.full((4, 4, 3), fabrics.colour(rng) * 0.5, np.uint8)
            add_bag(
                image,
                labels if rng.random() < 0.3 else labels.copy(),
                strap,
                rng.normal(0, 1.1),
                rng,
                int(rng.choice((0, 1, -1))),
            )
        picture, labels = self.scenes.crop(image, labels, keep_street=True, clutter=1e-6 if sharp else 0.4)
        mask: np.ndarray = (labels == LABEL_IDS[region]).astype(np.float32)
        if not sharp:
            if rng.random() < 0.3:  # it spills over the hem or the collar, and the step there is no stripe
                spill = int(rng.integers(3, 14))
                mask = cv2.dilate(mask, np.ones((spill, 1), np.uint8), anchor=(0, int(rng.choice((0, -1, spill - 1)))))
            mask = cv2.GaussianBlur(mask, (0, 0), 1.5) + fabrics.noise(mask.shape, (12, 6), rng) * 0.13
            picture = Camera.random(rng, 1).film(picture, rng) if rng.random() < 0.85 else picture
            picture = _with_ripples(picture, rng) if rng.random() < 0.55 else picture
        person = reid_sdk.People(picture[None], (mask > 0.5).astype(np.uint8)[None] * np.uint8(LABEL_IDS[region]))
        return np.asarray(windows(person, region)[0])


def _train(model: Autoencoder, cloth: np.ndarray, classes: np.ndarray, rng: np.random.Generator, rate: float) -> None:
    def loss() -> torch.Tensor:
        chosen = rng.integers(len(cloth), size=BATCH)
        batch = centred(cloth[chosen][..., [*rng.permutation(3), 3]], UNIT)
        return model.loss(batch.flip(3) if rng.random() < 0.5 else batch, torch.from_numpy(classes[chosen]))

    fit(model, loss, steps=STEPS, rate=rate, name="sae")


@torch.no_grad()
def _label_real_garments(encoder: Encoder, lessons: Lessons) -> list[list[Garment]]:
    """Per class, the garments that the encoder is surest of in sharp shots."""
    beliefs = np.stack([
        encoder.shipped(centred(np.stack(shots), UNIT))[:, 2:].amin(0)
        for shots in ([lessons.film(garment, sharp=True) for _ in range(3)] for garment in lessons.garments)
    ])  # fmt: skip
    # Few garments are patterned. Taking more than the surest would teach the encoder its own mistakes.
    surest = (np.argsort(-belief)[:count] for belief, count in zip(beliefs.T, _REAL_GARMENTS, strict=True))
    return [[lessons.garments[index] for index in chosen] for chosen in surest]


def ship(encoder: Encoder, cloth: np.ndarray) -> None:
    """With the first layer rewritten to give the same results from squares of four pixels."""
    packed = copy.deepcopy(encoder)
    kernel = functional.pad(packed.get_parameter("layers.0.0.weight").data, (0, 1, 0, 1))
    stem = nn.Conv2d(16, len(kernel), 3, padding=1, bias=False)
    stem.weight.data = kernel.unflatten(3, (3, 2)).unflatten(2, (3, 2)).permute(0, 3, 5, 1, 2, 4).flatten(1, 3)
    packed.set_submodule("layers.0.0", stem)
    export(packed, "sae", np.split(network_input(cloth), 16), UNIT)


def main() -> None:
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    lessons, model = Lessons(seed=0), Autoencoder()
    rng = lessons.rng
    cloth, classes = map(np.array, zip(*(lessons.invented() for _ in range(SAMPLES)), strict=True))
    _train(model, cloth, classes, rng, rate=4e-3)

    real = _label_real_garments(model.encoder, lessons)
    for row in range(SAMPLES // 2):
        garments = real[classes[row]]
        if rng.random() < len(garments) / 250:
            cloth[row] = lessons.film(garments[rng.integers(len(garments))])
    _train(model, cloth, classes, rng, rate=2e-3)
    ship(model.encoder, cloth[:2048])


if __name__ == "__main__":
    main()
