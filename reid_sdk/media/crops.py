"""One person cut out of a picture."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from PIL import Image

from reid_sdk.core.batch import Batch
from reid_sdk.core.labels import CROP_HEIGHT, CROP_SIZE, CROP_WIDTH
from reid_sdk.errors import ImageError

Box = tuple[int, int, int, int]
Boxes = Sequence[Sequence[float]] | np.ndarray
DECODED_SIDE = 512
"""A photo of one person need not be decoded larger than this."""
_THUMBNAIL_SIDE = 256
_LARGEST_SIDE = 768
_LARGEST_KEPT_FILE = 32_000
_METADATA_OR_END = re.compile(rb"\xff[\xe1-\xef\xfe\xd9]")  # markers that coded pixels never contain


@dataclass
class Crop:
    """`image` is the person at the source's resolution and `pixels` at the working size, both RGB."""

    image: np.ndarray
    path: str | None = None
    box: Box | None = None
    encoded: bytes | None = None
    pixels: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.image = _packed(self.image)
        self.pixels = self.image
        if self.image.shape[1::-1] != CROP_SIZE:
            # One axis at a time: area averaging is right for shrinking and blocky for enlarging.
            near = _halved_towards(self.image, CROP_SIZE)
            height, width = near.shape[:2]
            across = cv2.resize(near, (CROP_WIDTH, height), interpolation=_resampling(width, CROP_WIDTH))
            self.pixels = cv2.resize(across, CROP_SIZE, interpolation=_resampling(height, CROP_HEIGHT))

    def shrunk(self) -> Crop:
        """This crop, holding no more of a large photo than any model needs, so that batches stay small."""
        if size := _reduced_size(self.image, _LARGEST_SIDE):
            self.image, self.encoded = cv2.resize(self.image, size, interpolation=cv2.INTER_AREA), None
        return self

    def thumbnail(self) -> bytes:
        """A JPEG for showing and re-indexing: the source file itself, if that is small and holds only pixels."""
        is_small = max(self.image.shape) <= _THUMBNAIL_SIDE and len(self.encoded or b"") <= _LARGEST_KEPT_FILE
        if is_small and self.encoded and is_bare_jpeg(self.encoded):
            return self.encoded
        return to_jpeg(self.image, _THUMBNAIL_SIDE)


class Crops(Batch, Sequence[Crop]):
    """What a parser is given: a sequence of `Crop`, with the `pixels` of all and their `shared` work."""

    def __init__(self, crops: Sequence[Crop]) -> None:
        super().__init__(np.array([crop.pixels for crop in crops]))
        self._crops = crops

    def __getitem__(self, index: Any) -> Any:
        return self._crops[index]


def is_bare_jpeg(data: bytes) -> bool:
    """Whether it has no EXIF, no other metadata or comment, and nothing after its end."""
    first = data.startswith(b"\xff\xd8\xff") and _METADATA_OR_END.search(data)
    return bool(first and first.end() == len(data))


def _resampling(size: int, target: int) -> int:
    return cv2.INTER_AREA if size > target else cv2.INTER_LINEAR


def _reduced_size(image: np.ndarray, longest_side: int) -> tuple[int, int] | None:
    """The width and height that fit `longest_side`, or None if the image fits already."""
    if (scale := longest_side / max(image.shape)) >= 1:
        return None
    width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
    return width, height


def _packed(image: np.ndarray) -> np.ndarray:
    """Contiguous. A BGR frame arrives as a reversed view, which numpy would copy a byte at a time."""
    return cv2.cvtColor(image[..., ::-1], cv2.COLOR_BGR2RGB) if image.strides[2] < 0 else np.ascontiguousarray(image)


def _halved_towards(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halving is the one fast way to shrink that loses no pixel."""
    while any(steps := [side >= 2 * least for side, least in zip(image.shape[1::-1], size, strict=True)]):
        image = cv2.resize(image, (image.shape[1] >> steps[0], image.shape[0] >> steps[1]))
    return image


def to_jpeg(image: np.ndarray, longest_side: int) -> bytes:
    if size := _reduced_size(image, longest_side):
        image = cv2.resize(_halved_towards(image, size), size)
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=92, subsampling=0)
    return buffer.getvalue()


def box_rows(boxes: Boxes) -> np.ndarray:
    """(n, 4) floats. A box that is not all finite numbers becomes an empty one."""
    try:
        corners = np.array(boxes, float, ndmin=2)
    except (TypeError, ValueError) as error:
        raise ImageError(f"Boxes must be rows of four numbers, (x1, y1, x2, y2): {error}") from error
    if corners.size and (corners.ndim != 2 or corners.shape[1] != 4):
        raise ImageError(f"Boxes must be rows of four numbers, (x1, y1, x2, y2); these have shape {corners.shape}.")
    corners = corners.reshape(-1, 4)
    return np.where(np.isfinite(corners).all(axis=1, keepdims=True), corners, 0)


def cut(frame: np.ndarray, boxes: Boxes, path: str | None = None) -> list[Crop | None]:
    """A crop for each (x1, y1, x2, y2) in pixels, clipped to the frame, or None where a box covers none of it.

    If no box covers any of it, they are probably in other units, and are refused.
    """
    corners = box_rows(boxes)
    crops = [_cut_one(frame, box, path) for box in corners]
    if crops and not any(crops):
        raise ImageError(
            f"Box {corners[0].tolist()} covers none of the {frame.shape[1]} x {frame.shape[0]} picture. "
            "Boxes are (x1, y1, x2, y2) in pixels."
        )
    return crops


def _cut_one(frame: np.ndarray, box: np.ndarray, path: str | None) -> Crop | None:
    left, top, right, bottom = np.rint(box).clip(0, frame.shape[1::-1] * 2).astype(int).tolist()
    if right - left < 2 or bottom - top < 2:
        return None
    person = _packed(frame[top:bottom, left:right])
    if np.may_share_memory(person, frame):  # the host may reuse its frame
        person = person.copy()
    return Crop(person, path, (left, top, right, bottom))
