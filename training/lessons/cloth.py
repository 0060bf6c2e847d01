"""Invented cloth of a known pattern, draped on real garments, and the marks on plain cloth that are no pattern."""

from functools import cache

import cv2
import numpy as np

from reid_sdk import LABEL_IDS
from training.lessons import fabrics
from training.lessons.bodies import add_bag
from training.lessons.camera import Camera
from training.lessons.scenes import Scenes
from training.lessons.wardrobe import Body

Garment = tuple[int, str]
"""A person's index, and one of their regions."""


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


def as_recorded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    picture = Camera.random(rng, 1).film(picture, rng) if rng.random() < 0.85 else picture
    return _with_ripples(picture, rng) if rng.random() < 0.55 else picture


class Tailor:
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.rng = scenes, scenes.rng
        self.people = people = scenes.people
        self.garments: list[Garment] = [
            (index, region)
            for region, least in (("upper_clothes", 0.07), ("pants", 0.09))
            for index in np.flatnonzero((people.area(region) > least) & people.whole).tolist()
        ]
        self.shading = cache(lambda index: Body.of(people.images[index], people.labels[index]).shading)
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

    def in_pattern(self, pattern: str) -> tuple[Garment, np.ndarray]:
        """A random garment, and its wearer's picture once it has that pattern."""
        rng = self.rng
        index, region = garment = self.garments[chosen := rng.integers(len(self.garments))]
        image = self.people.images[index].copy()
        mask = (self.people.labels[index] == LABEL_IDS[region]).view(np.uint8)
        if pattern == "uniform" and self.smooth[chosen]:
            if rng.random() < 0.5:
                cv2.copyTo(fabrics.dye(image, fabrics.colour(rng), mask), mask, image)
        else:
            left, top, width, height = cv2.boundingRect(mask)
            box = np.s_[top : top + height, left : left + width]
            cloth = cv2.multiply(self._cloth(pattern, (height, width)), self.shading(index)[box], scale=1 / 128)
            cv2.copyTo(cloth if pattern == "uniform" else _draped(cloth, rng), mask[box], image[box])
        return garment, image

    def wear(self, image: np.ndarray, labels: np.ndarray, region: str) -> bool:
        """Add creases and straps, in place. Says whether there are straps."""
        rng = self.rng
        if rng.random() < 0.45:
            cv2.copyTo(_creased(image, rng), (labels == LABEL_IDS[region]).view(np.uint8), image)
        is_strapped = region == "upper_clothes" and rng.random() < 0.35
        if is_strapped:
            strap = np.full((4, 4, 3), fabrics.colour(rng) * 0.5, np.uint8)
            add_bag(image, labels, strap, rng.normal(0, 1.1), rng, int(rng.choice((0, 1, -1))))
        return is_strapped
