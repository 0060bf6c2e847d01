"""Turns a posed person into what a detector would crop: off centre, on another street, partly hidden."""

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH
from training.lessons import fabrics
from training.lessons.bodies import Sample, paste
from training.lessons.camera import grainy
from training.lessons.people import People, corners, streets


class Scenes:
    def __init__(self, people: People, rng: np.random.Generator) -> None:
        self.people, self.rng = people, rng
        self.streets, self.corners = streets(), corners(people)

    def street(self) -> np.ndarray:
        """A background. Cameras look down, so it is often nothing but ground."""
        rng = self.rng
        if rng.random() < 0.2:
            return cv2.resize(self.corners[rng.integers(len(self.corners))], CROP_SIZE)
        strip = self.streets[rng.integers(len(self.streets))]
        height = int(rng.integers(50, 110) if rng.random() < 0.45 else rng.integers(110, 260))
        top = len(strip) - height - int(rng.integers(20 if height < 110 else len(strip) - height))
        street = cv2.convertScaleAbs(cv2.resize(strip[top : top + height], CROP_SIZE), alpha=rng.uniform(0.5, 1.05))
        return grainy(street, rng.uniform(3, 22), rng) if rng.random() < 0.2 else street

    def nobody(self) -> np.ndarray:
        """What a detector takes for a person: a sign, a post, a bicycle, a piece of street."""
        rng, picture = self.rng, self.street()
        for _ in range(rng.integers(3)):
            corner, size = rng.integers((-8, -8), (40, 70)), rng.integers((4, 15), (50, 90))
            cv2.rectangle(picture, corner.tolist(), (corner + size).tolist(), fabrics.colour(rng).tolist(), -1)
            if rng.random() < 0.6:
                fabrics.stamp(picture, tuple(corner + size / 2), float(size[0]), self.street(), rng)
        for _ in range(rng.choice((0, 0, 1, 2))):
            self._bicycle(picture, np.zeros(picture.shape[:2], np.uint8))
        return picture

    def joined(self, picture: np.ndarray, labels: np.ndarray) -> Sample:
        """A second person steps into the crop, behind the first or in front. They count as background."""
        other, covered = self._bystander(nearest=11, farthest=24)
        if self.rng.random() < 0.7:
            covered &= labels == 0
        return paste(picture, other, covered), labels * ~covered

    def crop(
        self,
        image: np.ndarray,
        labels: np.ndarray,
        *,
        keep_street: bool,
        clutter: float = 1,
        build: float | None = None,
    ) -> Sample:
        """`build` is the share of the crop's width that the person typically fills."""
        rng = self.rng
        placement = self._placement(labels, rng.random() < 0.15 * clutter, build)
        picture = cv2.warpAffine(
            cv2.GaussianBlur(image, (3, 3), 0.5), placement, CROP_SIZE, borderMode=cv2.BORDER_REFLECT
        )
        placed = cv2.warpAffine(labels, placement, CROP_SIZE, flags=cv2.INTER_NEAREST)
        street = self.street()
        if keep_street:
            mirrored = cv2.warpAffine(
                labels, placement, CROP_SIZE, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT
            )
            picture = paste(picture, street, mirrored != placed)
        else:
            if rng.random() < 0.2 * clutter:
                street = paste(street, *self._bystander())
            if rng.random() < 0.06 * clutter:
                self._bicycle(street, np.zeros_like(placed))
            picture = paste(street, picture, placed > 0)
        accident = rng.random() / clutter
        if accident < 0.035:
            self._bicycle(picture, placed)
        elif accident < 0.1:
            other, covered = self._bystander()
            picture, placed[covered] = paste(picture, other, covered), 0
        elif accident < 0.15:
            top, left = rng.integers(75, 115), rng.integers(-40, 40)
            window = np.s_[top:, max(left, 0) : left + CROP_WIDTH]
            picture[window], placed[window] = self.street()[window], 0
        return picture, placed

    def _placement(self, labels: np.ndarray, badly: bool, build: float | None = None) -> np.ndarray:
        rng = self.rng
        left, top, width, height = cv2.boundingRect(labels)
        tall = rng.uniform(0.6, 1.4) if badly else rng.uniform(0.82, 1.03)
        wide = (build * rng.uniform(0.82, 1.18) if build else rng.uniform(0.5, 0.98)) * min(tall / 0.92, 1.1)
        angle = rng.normal(0, 0.04)
        breadth = float(width)
        if rng.random() < (0.8 if build else 0.4):  # a box is as wide as the body, not as the limbs
            breadth = min(width, 1.15 * float(np.quantile(np.count_nonzero(labels, axis=1), 0.9)))
        scale = np.diag([rng.choice((-1, 1)) * wide * CROP_WIDTH / breadth, tall * CROP_HEIGHT / height])
        linear = np.array([[1, -angle], [angle, 1]]) @ scale
        centre = np.array([0.5, max(0.5, tall / 2 - 0.04)]) + rng.normal(0, (0.05, 0.02)) * (2 if badly else 1)
        middle = left + width / 2 if breadth == width else np.nonzero(labels[::4])[1].mean()
        return np.column_stack([linear, centre * CROP_SIZE - linear @ (middle, top + height / 2)])

    def _bystander(self, nearest: int = 27, farthest: int = 42) -> Sample:
        index = self.rng.choice(self.people.mannequins)
        placement = self._placement(self.people.labels[index], badly=False)
        placement[:, 2] += (self.rng.choice((-1, 1)) * self.rng.uniform(nearest, farthest), self.rng.normal(0, 12))
        mask = cv2.warpAffine(self.people.labels[index], placement, CROP_SIZE, flags=cv2.INTER_NEAREST)
        return cv2.warpAffine(self.people.images[index], placement, CROP_SIZE), mask > 0

    def _bicycle(self, picture: np.ndarray, labels: np.ndarray) -> None:
        rng = self.rng
        frame = np.zeros_like(labels)
        hubs = np.array([rng.integers((-5, 98), (25, 116)), rng.integers((40, 98), (70, 116))])
        for x, y in hubs.tolist():
            cv2.ellipse(frame, (x, y), (int(rng.integers(6, 22)), 19), 0, 0, 360, 1, 2)
        joints = np.array(
            [hubs[0], rng.integers((10, 68), (30, 85)), hubs.mean(0), rng.integers((35, 60), (60, 80)), hubs[1]]
        )
        cv2.polylines(frame, [joints.astype(np.int32)], False, 2, 2)
        picture[frame == 1], picture[frame == 2], labels[frame > 0] = rng.integers(15, 70), rng.integers(20, 200, 3), 0
