"""Drawn people, for the demo and for tests that cannot ship photographs."""

from dataclasses import dataclass

import cv2
import numpy as np

from reid_sdk.core.labels import LABEL_IDS

Rgb = tuple[int, int, int]
_WIDTH, _HEIGHT = 256, 512  # drawn at twice the final size, for smooth edges
_SKIN_TONES = ((238, 200, 172), (216, 168, 132), (176, 124, 90), (124, 84, 60))


@dataclass(frozen=True)
class Outfit:
    """What a drawn figure wears. `pattern` is plain, checkered, horizontal, vertical or dots."""

    top: Rgb
    bottom: Rgb
    pattern: str = "plain"
    accent: Rgb = (30, 30, 36)
    hair: Rgb = (36, 28, 24)
    shoes: Rgb = (28, 28, 30)
    hat: Rgb | None = None
    bag: Rgb | None = None
    long_sleeves: bool = False
    shorts: bool = False


def draw_figure(outfit: Outfit, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A (256, 128, 3) RGB picture and its label map. The seed sets pose, light and background."""
    rng = np.random.default_rng(seed)
    labels = _silhouette(outfit, rng)
    skin = _SKIN_TONES[rng.integers(len(_SKIN_TONES))]
    colours = np.zeros((len(LABEL_IDS), 3), np.float32)
    for region, colour in {
        "face": skin, "arms": skin, "legs": skin, "hair": outfit.hair, "upper_clothes": outfit.top,
        "pants": outfit.bottom, "shoes": outfit.shoes, "hat": outfit.hat, "bag": outfit.bag,
    }.items():  # fmt: skip
        colours[LABEL_IDS[region]] = colour or 0
    picture = colours[labels]
    top = labels == LABEL_IDS["upper_clothes"]
    picture[top] += _pattern(outfit.pattern)[top][:, None] * np.subtract(outfit.accent, outfit.top)
    roundness = cv2.GaussianBlur((labels > 0).astype(np.float32), (0, 0), 7)
    picture *= (0.68 + 0.32 * roundness)[..., None] * rng.uniform(0.95, 1.03)
    picture = np.where((labels > 0)[..., None], picture, _street(rng))
    small = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return (small + rng.normal(0, 1.5, small.shape)).clip(0, 255).astype(np.uint8), labels[::2, ::2].copy()


def _silhouette(outfit: Outfit, rng: np.random.Generator) -> np.ndarray:
    labels = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    centre = _WIDTH // 2 + int(rng.integers(-6, 7))

    def limb(region: str, start: tuple[int, int], end: tuple[int, int], width: int) -> None:
        cv2.line(labels, (centre + start[0], start[1]), (centre + end[0], end[1]), LABEL_IDS[region], width)

    def oval(region: str, x: int, y: int, radii: tuple[int, int], arc: tuple[int, int] = (0, 360)) -> None:
        cv2.ellipse(labels, (centre + x, y), radii, 0, *arc, LABEL_IDS[region], -1)

    def block(region: str, *corners: tuple[int, int]) -> None:
        cv2.fillPoly(labels, [np.add(corners, (centre, 0)).astype(np.int32)], LABEL_IDS[region])

    for side in (-1, 1):
        stride = int(rng.integers(24, 38))
        knee, ankle = (side * (stride + 24) // 2, 352), (side * stride, 462)
        limb("legs", knee, ankle, 27)
        limb("pants", (side * 23, 266), (knee[0], 330 if outfit.shorts else 352), 44)
        if not outfit.shorts:
            limb("pants", knee, (ankle[0], 456), 35)
        oval("shoes", ankle[0] + side * 5, 480, (23, 14))
        reach = int(rng.integers(62, 78))
        elbow, wrist = (side * (reach + 60) // 2, 186), (side * reach, 252)
        limb("arms", (side * 52, 130), elbow, 23)
        limb("arms", elbow, (wrist[0], 274), 20)
        limb("upper_clothes", (side * 47, 118), elbow if outfit.long_sleeves else (side * 59, 156), 31)
        if outfit.long_sleeves:
            limb("upper_clothes", elbow, (wrist[0], 244), 26)
    block("upper_clothes", (-16, 94), (16, 94), (52, 106), (46, 262), (-46, 262), (-52, 106))
    limb("face", (0, 70), (0, 94), 23)
    oval("hair", 0, 48, (29, 31))
    oval("face", 0, 61, (23, 26))
    if outfit.hat:
        oval("hat", 0, 44, (32, 31), (180, 360))
        oval("hat", 0, 43, (41, 7))
    if outfit.bag:
        limb("bag", (-38, 104), (58, 236), 6)
        block("bag", (36, 228), (94, 228), (98, 300), (32, 300))
    return labels


def _pattern(name: str) -> np.ndarray:
    """How much of the accent colour each pixel takes."""
    y, x = np.mgrid[:_HEIGHT, :_WIDTH] % 24
    rows, columns = (y < 9).astype(np.float32), (x < 9).astype(np.float32)
    return {
        "plain": np.zeros_like(rows),
        "horizontal": rows,
        "vertical": columns,
        "checkered": (rows + columns) * 0.4,
        "dots": (np.hypot(x - 12, y - 12) < 5.5).astype(np.float32),
    }[name]


def _street(rng: np.random.Generator) -> np.ndarray:
    wall, ground = rng.uniform(135, 185) + rng.uniform(-10, 10, 3), rng.uniform(105, 140) + rng.uniform(-5, 5, 3)
    scene = np.where(np.arange(_HEIGHT)[:, None, None] < rng.integers(200, 380), wall, ground)
    return np.asarray(scene + cv2.resize(rng.normal(0, 5, (12, 6)), (_WIDTH, _HEIGHT))[..., None], np.float32)
