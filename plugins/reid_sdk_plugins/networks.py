"""Where networks come from, and how pictures are fed to them."""

from functools import cache
from pathlib import Path

import numpy as np

import reid_sdk

WEIGHTS = Path(__file__).parent / "weights"
Triple = tuple[float, float, float]
IMAGENET_MEAN: Triple = (0.485, 0.456, 0.406)
IMAGENET_STD: Triple = (0.229, 0.224, 0.225)
MIDDLE = 128
"""Our own networks take bytes, of which this one stands for 0."""
PATCH = 4


def to_tensor(
    pixels: np.ndarray, mean: Triple = IMAGENET_MEAN, std: Triple = IMAGENET_STD, unit: int = 255
) -> np.ndarray:
    """(n, h, w, 3) bytes to standardised (n, 3, h, w) floats. In `mean` and `std`, 1 stands for `unit` levels."""
    centre, spread = unit * np.array([mean, std], np.float32)[..., None, None]
    return np.asarray((pixels.transpose(0, 3, 1, 2).astype(np.float32, order="C") - centre) / spread)


def patches(pictures: np.ndarray, side: int = PATCH) -> np.ndarray:
    """(n, h, w, planes) as (n, h / side, w / side, side * side * planes): a square of pixels at each position.

    onnxruntime's convolutions cost more by the position than by the plane.
    """
    count, height, width, planes = pictures.shape
    squares = pictures.reshape(count, height // side, side, width // side, side * planes).swapaxes(2, 3)
    return squares.reshape(count, height // side, width // side, side * side * planes)


def cache_sized(count: int, size: int = 32) -> list[slice]:
    """Batches whose inputs and outputs are still in the processor's cache when they are read."""
    return [slice(start, start + size) for start in range(0, count, size)]


@cache
def stored_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def project(bands: np.ndarray, path: Path, name: str) -> np.ndarray:
    """Centre (people, bands, d) and map each band by its own stored matrix."""
    centred = (bands - stored_arrays(path)[f"{name} mean"]).astype(np.float32, copy=False)
    # A product per person, so that a vector does not depend on the rest of its batch.
    return np.asarray((centred[:, :, None] @ stored_arrays(path)[f"{name} matrix"])[:, :, 0])


class ModelFile(reid_sdk.Options):
    """An ONNX file on disk, or on the Hugging Face hub."""

    path: Path | None = None
    repository: str | None = None
    filename: str | None = None
    revision: str | None = None
    sha256: str | None = None

    def locate(self) -> Path:
        if self.path:
            return self.path
        if not self.repository or not self.filename:
            raise reid_sdk.ProfileError("An ONNX model needs the option `path`, or `repository` and `filename`.")
        return reid_sdk.hub_file(self.repository, self.filename, self.revision, self.sha256)
