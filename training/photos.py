"""The photos that everything is trained on, by name: `ccp/0101`, or `lip/100012_501646`."""

import cv2
import numpy as np
from PIL import Image

from training import ccp
from training.paths import LIP

STORED_SIZE = (96, 192)
_LEAST_SLIMNESS, _LEAST_HEIGHT = 1.8, 100


def labelled() -> list[str]:
    return [f"ccp/{number:04}" for number in ccp.TRAINING]


def unlabelled() -> list[str]:
    """CCP's other photos, and those of LIP that are shaped like someone who stands."""
    sizes = {path.stem: Image.open(path).size for path in sorted(LIP.glob("*.jpg"))}
    upright = [name for name, (width, height) in sizes.items() if height >= max(_LEAST_SLIMNESS * width, _LEAST_HEIGHT)]
    return [f"ccp/{number:04}" for number in ccp.UNLABELLED] + [f"lip/{name}" for name in upright]


def ccp_number(name: str) -> int | None:
    source, _, stem = name.partition("/")
    return int(stem) if source == "ccp" else None


def picture(name: str) -> np.ndarray:
    """The photo, cut roughly to its person."""
    number = ccp_number(name)
    if number is None:
        return np.asarray(cv2.imread(str(LIP / f"{name.removeprefix('lip/')}.jpg"), cv2.IMREAD_COLOR_RGB))
    if number not in ccp.UNLABELLED:
        return ccp.person(number)[0]
    photo = ccp.photo(number)
    trim = max(photo.shape[1] - len(photo) // 2, 0) // 2
    return photo[:, trim : photo.shape[1] - trim]


def resized(image: np.ndarray, size: tuple[int, int] = STORED_SIZE) -> np.ndarray:
    """A picture or a label map at (width, height)."""
    if image.ndim == 2:
        return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if len(image) > size[1] else cv2.INTER_CUBIC)


def stacked(images: list[np.ndarray], size: tuple[int, int] = STORED_SIZE) -> np.ndarray:
    return np.stack([resized(image, size) for image in images])
