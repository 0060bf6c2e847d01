"""What the parser learns from: CCP's labels and the teacher's, as a surveillance camera would see them."""

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_SIZE, LABEL_IDS
from reid_sdk.figures import Outfit, Rgb, draw_figure
from training import fabrics
from training.camera import Camera
from training.people import People
from training.scenes import Sample, Scenes, add_bag, lend, turn_head_away

BATCH = 32
_LENT = {"hat": 0.01, "scarf": 0.04}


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
        self.lenders = {
            region: np.flatnonzero((people.area(region) > least) & people.whole & (people.sources != "lip"))
            for region, least in (("hat", 0.003), ("scarf", 0.008))
        }
        self.figures = [self._figure() for _ in range(300)]

    def _figure(self) -> Sample:
        rng = self.rng

        def colour() -> Rgb:
            red, green, blue = fabrics.colour(rng).astype(int).tolist()
            return red, green, blue

        outfit = Outfit(
            top=colour(), bottom=colour(), accent=colour(), shoes=colour(),
            pattern=str(rng.choice(["plain", "plain", "checkered", "horizontal", "vertical", "dots"])),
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
        for region, lenders in self.lenders.items():
            if rng.random() < _LENT[region] and self.people.whole[index]:
                lender = rng.choice(lenders)
                lend(region, (self.people.images[lender], self.people.labels[lender]), image, labels)
        for region, chance in (("upper_clothes", 0.3), ("pants", 0.3), ("hair", 0.5), ("hat", 0.15), ("scarf", 0.3)):
            if rng.random() < chance and (mask := (labels == LABEL_IDS[region]).view(np.uint8)).any():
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
