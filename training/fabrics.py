"""Invented cloth: everyday colours and the six pattern classes."""

import cv2
import numpy as np


def colour(rng: np.random.Generator) -> np.ndarray:
    """An RGB colour. As in the street, black, white and grey are as common as all others together."""
    kind = rng.random()
    if kind < 0.5:
        level = rng.uniform(*((12, 55), (195, 250), (60, 190))[int(kind / 0.5 * 2.7)])
        return np.asarray((level + rng.normal(0, 3.5, 3)).clip(0, 255))
    hsv = np.array([[[rng.uniform(0, 360), 0.1 + 0.8 * rng.random() ** 1.4, rng.uniform(45, 240)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].astype(float)


def contrasting(base: np.ndarray, rng: np.random.Generator, least: float = 45) -> np.ndarray:
    while abs((other := colour(rng)).mean() - base.mean()) < least:
        pass
    return other


def _bands(position: np.ndarray, period: float, rng: np.random.Generator, duty: float) -> np.ndarray:
    """1 on a stripe and 0 between, with an edge one pixel soft."""
    offset = abs((position / period + rng.random()) % 1 - 0.5) * period
    return np.asarray((duty * period / 2 - offset + 0.5).clip(0, 1))


def noise(shape: tuple[int, ...], cells: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    return cv2.resize(rng.standard_normal(cells, np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)


def weave(pattern: str, shape: tuple[int, int], period: float, rng: np.random.Generator) -> np.ndarray:
    """A float RGB sheet of cloth that repeats every `period` pixels, rippled as if worn."""
    y, x = np.indices(shape, np.float32)
    ripple = min(period * rng.uniform(0.03, 0.2), 1.6)
    y, x = (
        y + noise(shape, (8, 5), rng) * ripple + x * rng.normal(0, 0.06),
        x + noise(shape, (8, 5), rng) * ripple + y * rng.normal(0, 0.05),
    )
    base = colour(rng)
    layers = []
    duty = rng.uniform(0.15, 0.55)
    if pattern in ("horizontal", "vertical"):
        along = y if pattern == "horizontal" else x
        layers = [_bands(along, period, rng, duty)]
        if rng.random() < 0.3:
            layers.append(_bands(along, period * rng.integers(1, 4), rng, rng.uniform(0.1, 0.3)))
    elif pattern == "checkered":
        if rng.random() < 0.08:
            y, x = (y + x) * 0.7, (y - x) * 0.7
        for repeat in (1, int(rng.integers(1, 3)))[: rng.integers(1, 3)]:
            rows, columns = (_bands(along, period * repeat, rng, duty) for along in (y, x * rng.uniform(0.85, 1.25)))
            layers.append(abs(rows - columns) if rng.random() < 0.06 else (rows + columns) / 2)
            duty = rng.uniform(0.08, 0.3)
    elif pattern == "dots":
        if rng.random() < 0.65:
            y, x = (y + x) * 0.7, (y - x) * 0.7
        distance = np.hypot(*(((along / period + rng.random()) % 1 - 0.5) * period for along in (y, x)))
        layers = [(period * rng.uniform(0.15, 0.36) - distance + 0.5).clip(0, 1)]
    elif pattern == "print":
        cells = (int(shape[0] / period * 1.8) + 3, int(shape[1] / period * 1.8) + 3)
        layers = [((noise(shape, cells, rng) - rng.uniform(0.2, 1)) * 4).clip(0, 1) for _ in range(rng.integers(1, 4))]
    cloth: np.ndarray = np.full((*shape, 3), base, np.float32)
    for layer in layers:
        alpha = layer.astype(np.float32) * np.float32(rng.uniform(0.7, 1))
        cloth = cv2.blendLinear(np.full_like(cloth, contrasting(base, rng)), cloth, alpha, 1 - alpha)
    return cloth


def stamp(
    cloth: np.ndarray, centre: tuple[float, float], size: float, photo: np.ndarray, rng: np.random.Generator
) -> None:
    """Print lettering or a piece of `photo` on a uint8 sheet, in place, about `size` pixels across."""
    width, height = max(int(size), 2), max(int(size * rng.uniform(0.4, 1.3)), 2)
    window = cloth[max(int(centre[1] - height / 2), 0) :, max(int(centre[0] - width / 2), 0) :][:height, :width]
    if not window.size:
        return
    motif = np.zeros((48, 48), np.uint8)
    if rng.random() < 0.55:
        lines = int(rng.integers(1, 4))
        for line in range(lines):
            text = "".join(rng.choice(list("ABEGKMORSTW0234589"), 6))
            cv2.putText(
                motif, text, (0, (line + 1) * 42 // lines), cv2.FONT_HERSHEY_SIMPLEX, 1.3 / lines, 255, 6 // lines
            )
        ink = np.full_like(window, contrasting(window.mean((0, 1)), rng, 60))
    else:
        cv2.ellipse(motif, (24, 24), (int(rng.integers(20, 34)),) * 2, 0, 0, 360, 255, -1)
        motif[noise(motif.shape, (7, 7), rng) > rng.uniform(0, 2)] = 0
        ink = cv2.resize(photo, window.shape[1::-1], interpolation=cv2.INTER_AREA)
    alpha = cv2.resize(motif, window.shape[1::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    window[:] = cv2.blendLinear(ink, window, alpha, 1 - alpha)


def dye(pixels: np.ndarray, target: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Give a garment another colour and keep its folds."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    level = cv2.mean(grey, mask)[0]
    shades = target * (1 + (np.arange(256)[:, None] - level) / (level + 70) * 0.8)
    return cv2.LUT(cv2.merge([grey] * 3), shades.clip(0, 255).astype(np.uint8)[None])
