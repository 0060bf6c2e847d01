"""Turns a posed person into what a detector would crop: off centre, on another street, partly hidden."""

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH, LABEL_IDS
from training.people import People, streets

Sample = tuple[np.ndarray, np.ndarray]


def paste(target: np.ndarray, source: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`source` over `target` where the mask is set, with a soft edge."""
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.6)
    return cv2.blendLinear(source, target, alpha, 1 - alpha)


def turn_head_away(image: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> None:
    """Cover the face with hair down to the nape, in place."""
    left, top, width, height = cv2.boundingRect(cv2.inRange(labels, LABEL_IDS["face"], LABEL_IDS["sunglasses"]))
    window = np.s_[top : top + int(min(height, 1.6 * width) * rng.uniform(0.55, 0.9)), left : left + width]
    face = (labels[window] == LABEL_IDS["face"]) | (labels[window] == LABEL_IDS["sunglasses"])
    hair = cv2.mean(image, (labels == LABEL_IDS["hair"]).view(np.uint8))[:3]
    image[window][face] = (np.add(hair, rng.normal(0, 5, (face.sum(), 1)))).clip(0, 255)
    labels[window][face] = LABEL_IDS["hair"]


def add_bag(
    image: np.ndarray, labels: np.ndarray, cloth: np.ndarray, facing: float, rng: np.random.Generator, side: int = 0
) -> None:
    """Strap on a backpack, in place, or with a `side` of 1 or -1 a shoulder bag.

    `facing` is the body's turn in radians; 0 faces the camera.
    """
    torso = (labels == LABEL_IDS["upper_clothes"]).view(np.uint8)
    moments = cv2.moments(torso)
    if moments["m00"] < 100:
        return
    centre, half = moments["m10"] / moments["m00"], 1.7 * (moments["mu20"] / moments["m00"]) ** 0.5
    top, tall = cv2.boundingRect(torso)[1], cv2.boundingRect(labels)[3]
    shape = np.zeros_like(labels)

    def strap(*points: tuple[float, float]) -> None:
        line = np.array([(centre + half * x, top + tall * y) for x, y in points], np.int32)
        cv2.polylines(shape, [line], False, 1, max(round(half * rng.uniform(0.1, 0.2)), 1))

    def pouch(x: float, y: float, width: float, height: float) -> None:
        angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
        outline = np.stack([np.cos(angles), np.sin(angles)], 1)
        outline = np.sign(outline) * abs(outline) ** 0.65 * rng.uniform(0.92, 1.08, (14, 1))
        outline[:, 0] *= 1 + 0.15 * outline[:, 1]
        cv2.fillPoly(
            shape,
            [
                (outline * (half * width, tall * height) + (centre + half * x, top + tall * (y + height))).astype(
                    np.int32
                )
            ],
            1,
        )

    if side:
        hip = side * np.cos(facing + rng.normal(0, 0.4))
        strap((-0.5 * hip, 0), (0.8 * hip, 0.33))
        pouch(0.85 * hip, rng.uniform(0.27, 0.33), rng.uniform(0.25, 0.55), rng.uniform(0.05, 0.08))
    else:
        if np.cos(facing) > -0.5:
            for sign in (-1, 1):
                strap((0.42 * sign, 0), (0.5 * sign, 0.1), (0.68 * sign, 0.21))
            shape &= torso
        if np.cos(facing) < 0.6:
            width = rng.uniform(0.55, 0.8) * (1 - 0.3 * abs(np.sin(facing)))
            pouch(0.85 * np.sin(facing), rng.uniform(0.03, 0.08), width, rng.uniform(0.11, 0.16))
    left, upper, across, down = cv2.boundingRect(shape)
    if across:
        window = np.s_[upper : upper + down, left : left + across]
        cv2.copyTo(cv2.resize(cloth, (across, down)), shape[window], image[window])
        labels[shape > 0] = LABEL_IDS["bag"]


def lend(region: str, lender: Sample, image: np.ndarray, labels: np.ndarray) -> None:
    """Put the lender's hat or scarf on a person, in place, lined up by their faces."""
    source, target = (cv2.moments((one == LABEL_IDS["face"]).view(np.uint8)) for one in (lender[1], labels))
    if min(source["m00"], target["m00"]) < 30:
        return
    scale = np.clip(np.sqrt(target["m00"] / source["m00"]), 0.85, 1.2)
    origin, place = (np.array([face["m10"], face["m01"]]) / face["m00"] for face in (source, target))
    move, size = np.column_stack([scale * np.eye(2), place - scale * origin]), labels.shape[::-1]
    worn = cv2.warpAffine(lender[1], move, size, flags=cv2.INTER_NEAREST) == LABEL_IDS[region]
    image[:], labels[worn] = paste(image, cv2.warpAffine(lender[0], move, size), worn), LABEL_IDS[region]


class Scenes:
    def __init__(self, people: People, rng: np.random.Generator) -> None:
        self.people, self.rng = people, rng
        self.streets = streets()
        self.bystanders = np.flatnonzero(people.whole)

    def street(self) -> np.ndarray:
        """A background. Cameras look down, so it is often nothing but ground."""
        rng = self.rng
        strip = self.streets[rng.integers(len(self.streets))]
        height = int(rng.integers(50, 110) if rng.random() < 0.45 else rng.integers(110, 260))
        top = len(strip) - height - int(rng.integers(20 if height < 110 else len(strip) - height))
        return cv2.convertScaleAbs(cv2.resize(strip[top : top + height], CROP_SIZE), alpha=rng.uniform(0.5, 1.05))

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
            if rng.random() < 0.1 * clutter:
                self._bicycle(street, np.zeros_like(placed))
            picture = paste(street, picture, placed > 0)
        accident = rng.random() / clutter
        if accident < 0.05:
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
        wide = (build * rng.uniform(0.82, 1.18) if build else rng.uniform(0.5, 0.92)) * min(tall / 0.92, 1.1)
        angle = rng.normal(0, 0.04)
        scale = np.diag([rng.choice((-1, 1)) * wide * CROP_WIDTH / width, tall * CROP_HEIGHT / height])
        linear = np.array([[1, -angle], [angle, 1]]) @ scale
        centre = np.array([0.5, max(0.5, tall / 2 - 0.04)]) + rng.normal(0, (0.05, 0.02)) * (2 if badly else 1)
        return np.column_stack([linear, centre * CROP_SIZE - linear @ (left + width / 2, top + height / 2)])

    def _bystander(self) -> Sample:
        index = self.rng.choice(self.bystanders)
        placement = self._placement(self.people.labels[index], badly=False)
        placement[:, 2] += (self.rng.choice((-1, 1)) * self.rng.uniform(27, 42), self.rng.normal(0, 12))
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
