"""Changes to a parsed person that the photos lack: a back view, a side view, a backpack, a borrowed hat."""

import cv2
import numpy as np

from reid_sdk.core.labels import LABEL_IDS

Sample = tuple[np.ndarray, np.ndarray]
"""A picture and its label map."""


def paste(target: np.ndarray, source: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """`source` over `target` where the mask is set, with a soft edge."""
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.6)
    return cv2.blendLinear(source, target, alpha, 1 - alpha)


def turn_head_away(image: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> None:
    """Cover the face with hair down to the nape, in place. Hair that hung over both shoulders covers the back."""
    hair = (labels == LABEL_IDS["hair"]).view(np.uint8)
    left, top, width, height = cv2.boundingRect(cv2.inRange(labels, LABEL_IDS["face"], LABEL_IDS["sunglasses"]))
    window = np.s_[top : top + int(min(height, 1.6 * width) * rng.uniform(0.55, 0.9)), left : left + width]
    covered = np.zeros_like(labels)
    covered[window] = (labels[window] == LABEL_IDS["face"]) | (labels[window] == LABEL_IDS["sunglasses"])
    if hair.any():
        cv2.fillConvexPoly(covered, cv2.convexHull(cv2.findNonZero(hair)), 1)
    new = (covered > hair) & (labels > 0) & (labels != LABEL_IDS["hat"])
    strands = np.asarray(rng.normal(0, 4, labels.shape[1]))[np.nonzero(new)[1], None]
    image[new] = np.add(cv2.mean(image, hair)[:3], strands).clip(0, 255)
    labels[new] = LABEL_IDS["hair"]


def in_profile(image: np.ndarray, labels: np.ndarray, turn: float, rng: np.random.Generator) -> Sample:
    """Squeeze someone who faces the camera towards a side view, with legs apart in a stride. `turn` is 0 to 1."""
    left, top, width, height = cv2.boundingRect(labels)
    depth = (np.arange(len(labels)) - top) / height
    stride = rng.uniform(0.8, 2.3)
    stretch = 1 + turn * (np.interp(depth, (0.1, 0.2, 0.5, 1), (1, 0.72, 0.8, stride)) - 1)
    centre = left + width / 2 + turn * rng.normal(0, 5) * (depth - 0.5)
    across = centre[:, None] + (np.arange(labels.shape[1]) - centre[:, None]) / stretch[:, None]
    across, down = across.astype(np.float32), np.asarray(np.indices(labels.shape, np.float32)[0])
    squeezed = cv2.remap(image, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return squeezed, cv2.remap(labels, across, down, cv2.INTER_NEAREST)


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
            width = rng.uniform(0.55, 0.8) * (1 - 0.15 * abs(np.sin(facing)))
            pouch(1.15 * np.sin(facing), rng.uniform(0.03, 0.08), width, rng.uniform(0.11, 0.16))
    left, upper, across, down = cv2.boundingRect(shape)
    if across:
        window = np.s_[upper : upper + down, left : left + across]
        # A bag bulges, so it is darker towards its rim. That alone tells a black one from a black top.
        bulge = cv2.convertScaleAbs(cv2.blur(shape[window] * 255, (5, 5)), alpha=rng.uniform(0.1, 0.3), beta=85)
        shaded = cv2.multiply(cv2.resize(cloth, (across, down)), cv2.merge([bulge] * 3), scale=1 / 128)
        cv2.copyTo(shaded, shape[window], image[window])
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
