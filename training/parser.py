"""Train the shipped parser on CCP's labels and the teacher's, as a surveillance camera would see them."""

import cv2
import numpy as np
import torch
from torch import nn

from reid_sdk.figures import Outfit, Rgb, draw_figure
from reid_sdk.labels import CROP_SIZE, LABEL_IDS, LABELS
from reid_sdk_plugins.parsers.builtin import network_input
from training import backbone, fabrics
from training.backbone import Residual, conv
from training.camera import Camera
from training.export import RGB, doubled, export
from training.fitting import as_batch, fit
from training.people import People
from training.scenes import Sample, Scenes, add_bag, turn_head_away
from training.segmentation import segmentation_loss

STEPS, BATCH = 30_000, 32


class Student(nn.Module):
    """Logits at half the crop's size, as (n, 64, 32, classes)."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(backbone.stages())
        self.lateral = nn.ModuleList([conv(32, 32), conv(64, 64), conv(96, 96)])
        self.descend = nn.ModuleList([conv(64, 32), conv(96, 64), conv(128, 96)])
        self.refine = nn.ModuleList(
            Residual(
                conv(width, width * 2),
                conv(width * 2, width * 2, 3, groups=width * 2),
                conv(width * 2, width, relu=False),
            )
            for width in (32, 64, 96)
        )
        self.head = nn.Sequential(conv(32, 48, 3), nn.Conv2d(48, 4 * len(LABELS), 1))

    def shipped(self, images: torch.Tensor) -> torch.Tensor:
        features = []
        for stage in self.stages:
            images = stage(images)
            features.append(images)
        merged = features[3]
        for level in (2, 1, 0):
            coarse = doubled(self.descend[level](merged))
            merged = self.refine[level](self.lateral[level](features[level]) + coarse)
        return self.head(merged)  # type: ignore[no-any-return]

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        cells = self.shipped(images).permute(0, 2, 3, 1).reshape(-1, 32, 16, 2, 2 * len(LABELS))
        return cells.transpose(2, 3).reshape(-1, 64, 32, len(LABELS))


class Lessons:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.people = people = People()
        self.scenes = Scenes(people, self.rng)
        odds = np.where(people.sources == "ccp", 2.0, 1.0) * np.where(people.whole, 1, 0.4)
        odds *= (
            1 + 1.5 * (people.area("scarf") > 0.008) * (people.sources != "lip") + 0.7 * (people.area("hat") > 0.003)
        )
        odds *= 1 + 1.0 * ((people.area("legs") > 0.02) & (people.area("pants") > 0.03))  # shorts and skirts
        self.odds = np.cumsum(odds / odds.sum())
        self.bags = np.flatnonzero(people.area("bag") > 0.025)
        self.figures = [self._figure() for _ in range(300)]

    def _figure(self) -> Sample:
        rng = self.rng

        def colour() -> Rgb:
            red, green, blue = fabrics.colour(rng).astype(int).tolist()
            return red, green, blue

        outfit = Outfit(
            top=colour(), bottom=colour(), accent=colour(), shoes=colour(),
            pattern=rng.choice(["plain", "plain", "checkered", "horizontal", "vertical", "dots"]),
            hair=((36, 28, 24), (110, 70, 40), (214, 180, 110), (170, 170, 170))[rng.integers(4)],
            hat=colour() if rng.random() < 0.3 else None, bag=colour() if rng.random() < 0.3 else None,
            long_sleeves=rng.random() < 0.5, shorts=rng.random() < 0.3,
        )  # fmt: skip
        picture, labels = draw_figure(outfit, int(rng.integers(1000, 10**6)))
        return cv2.resize(picture, CROP_SIZE, interpolation=cv2.INTER_AREA), labels[::2, ::2]

    def _bag_cloth(self) -> np.ndarray:
        index = self.rng.choice(self.bags)
        left, top, width, height = cv2.boundingRect((self.people.labels[index] == LABEL_IDS["bag"]).view(np.uint8))
        patch = self.people.images[index, top + height // 4 : top + height, left : left + width]
        return fabrics.dye(patch, fabrics.colour(self.rng) * self.rng.choice((0.3, 1)))

    def sample(self) -> Sample:
        rng = self.rng
        if rng.random() < 0.015:
            return self.figures[rng.integers(len(self.figures))]
        if rng.random() < 0.01:
            return self.scenes.street(), np.zeros(CROP_SIZE[::-1], np.uint8)
        index = np.searchsorted(self.odds, rng.random())
        image, labels = self.people.images[index].copy(), self.people.labels[index].copy()
        for region, chance in (("upper_clothes", 0.3), ("pants", 0.3), ("hair", 0.3)):
            if rng.random() < chance:
                mask = (labels == LABEL_IDS[region]).view(np.uint8)
                target = np.full(3, rng.uniform(15, 50)) if region == "hair" else fabrics.colour(rng)
                cv2.copyTo(fabrics.dye(image, target, mask), mask, image)
        facing = rng.uniform(-np.pi, np.pi) if rng.random() < 0.4 else 0
        if np.cos(facing) < -0.3:
            turn_head_away(image, labels, rng)
        if facing and self.people.whole[index] and rng.random() < 0.4:
            add_bag(image, labels, self._bag_cloth(), facing, rng)
        picture, labels = self.scenes.crop(image, labels, keep_street=rng.random() < 0.65)
        if rng.random() < 0.75:
            picture = Camera.random(rng, rng.choice((1, 1, 2.5))).film(picture, rng)
        return picture, labels

    def batch(self) -> Sample:
        pictures, labels = zip(*(self.sample() for _ in range(BATCH)), strict=True)
        return np.stack(pictures), np.stack(labels)


def main() -> None:
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    lessons, student = Lessons(seed=0), Student()
    graded = torch.compile(lambda images, labels: segmentation_loss(student(images).permute(0, 3, 1, 2), labels))

    def loss() -> torch.Tensor:
        pictures, labels = lessons.batch()
        # Each output cell covers four pixels, and learns from a different one every step.
        row, column = lessons.rng.integers(2, size=2)
        return graded(as_batch(pictures), torch.from_numpy(labels[:, row::2, column::2].astype(np.int64)))

    fit(student, loss, steps=STEPS, rate=2.5e-3, name="parser")
    export(student, "parser", [network_input(lessons.batch()[0]) for _ in range(16)], RGB, byte_output=True)


if __name__ == "__main__":
    main()
