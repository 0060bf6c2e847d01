"""A simulated surveillance camera."""

from dataclasses import dataclass

import cv2
import numpy as np

_LUMA = np.tile([0.299, 0.587, 0.114], (3, 1))


@dataclass(frozen=True)
class Camera:
    gains: np.ndarray
    gamma: float
    haze: np.ndarray
    saturation: float
    resolution: float

    @classmethod
    def random(cls, rng: np.random.Generator, harshness: float) -> Camera:
        """At harshness 1, cameras differ about as much as those of one outdoor site."""
        return cls(
            gains=np.exp(rng.normal(-0.12, 0.14 * harshness**0.7) + rng.normal(0, 0.04 * harshness, 3)),
            gamma=float(np.exp(rng.normal(0, 0.12 * harshness))),
            haze=min(abs(rng.normal(0.04, 0.05 * harshness)), 0.45) * (1 + rng.normal(0, 0.08 * harshness, 3)),
            saturation=rng.uniform(0.6, 1.1),
            resolution=rng.uniform(0.55, 1.25) / max(harshness, 1) ** 0.2,
        )

    def film(self, image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The picture as this camera records it. Exposure and distance vary from shot to shot."""
        height, width = image.shape[:2]
        levels = np.linspace(0, 1, 256)[:, None] * self.gains * np.exp(rng.normal(0, 0.1))
        curve = levels.clip(0, 1) ** self.gamma * (1 - self.haze.mean()) + self.haze * 0.7
        image = cv2.transform(image, self.saturation * np.eye(3) + (1 - self.saturation) * _LUMA)
        image = cv2.LUT(image, (curve * 255).clip(0, 255).astype(np.uint8)[None])
        scale = self.resolution * rng.uniform(0.7, 1.3)
        if scale < 1:
            image = cv2.resize(cv2.GaussianBlur(image, (3, 3), 0.35 / scale), None, fx=scale, fy=scale)
        if rng.random() < 0.15:
            image = cv2.blur(image, (int(rng.integers(2, 4)), 1))
        if rng.random() < 0.7:
            encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))])[1]
            image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
