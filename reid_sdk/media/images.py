"""Turns any picture that a user has into upright 8-bit RGB."""

import base64
import io
import os
from functools import cache
from typing import IO, Literal

import numpy as np
from PIL import Image, ImageOps

from reid_sdk.errors import ImageError
from reid_sdk.media.colours import in_srgb

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 500_000_000
PathLike = str | os.PathLike[str]
ImageLike = PathLike | bytes | np.ndarray | Image.Image
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, IndexError)
"""What Pillow raises on a broken file."""
ColorOrder = Literal["rgb", "bgr"]

_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
# These run another program, or may wrap a format that does, or are icons, or are formats that Pillow only names.
_NOT_PICTURES = {"EPS", "WMF", "IPTC", "ICO", "ICNS", "CUR", "MPEG", "BUFR", "GRIB", "HDF5"}
_ORIENTATION = 0x0112
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_MOST_DEVIATIONS = 30
_BACKDROP = (128, 128, 128, 255)


def read_bytes(path: PathLike) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
                raise ImageError(f"the file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
            data = file.read(size)  # one system call, where readall makes four; a pipe has no size
            return data if 0 < size == len(data) else data + io.BufferedReader(file).read(MAX_FILE_BYTES)
    except (OSError, ValueError) as error:
        raise ImageError(getattr(error, "strerror", None) or str(error)) from error


def load(image: ImageLike, color_order: ColorOrder = "rgb", at_least: int | None = None) -> np.ndarray:
    """An (h, w, 3) RGB uint8 array. `color_order` says how to read an array; files know their own."""
    if color_order not in ("rgb", "bgr"):
        raise ImageError(f"color_order must be 'rgb' or 'bgr', not {color_order!r}.")
    if isinstance(image, np.ndarray):
        return _from_array(image, color_order)
    if isinstance(image, bytes | Image.Image):
        return decode(image, at_least)
    if not isinstance(image, str | os.PathLike):
        raise ImageError(f"Expected a path, bytes, an array or a PIL image, not {type(image).__name__}.")
    try:
        return decode(read_bytes(image), at_least)
    except ImageError as error:
        raise ImageError(f"Cannot read {os.fspath(image)}: {error}.") from error


def decode(source: bytes | Image.Image, at_least: int | None = None) -> np.ndarray:
    """With `at_least`, a large JPEG may be decoded smaller, though no side shorter than that."""
    try:
        picture = open_picture(io.BytesIO(source)) if isinstance(source, bytes) else source
        check_size(*picture.size)
        if at_least and isinstance(source, bytes) and min(picture.size) >= 2 * at_least:
            picture.draft(None, (at_least, at_least))
        if _is_turned(picture):
            picture = ImageOps.exif_transpose(picture)
        return _from_pillow(picture)
    except Image.UnidentifiedImageError as error:
        raise ImageError("not an image in a known format" if source else "the file is empty") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ImageError(f"the picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except DAMAGE as error:
        raise ImageError(f"the image is damaged ({error})") from error


def media_type(picture: bytes) -> str:
    """Of a stored picture, which is a JPEG or a PNG."""
    return "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg"


def data_url(picture: bytes) -> str:
    return f"data:{media_type(picture)};base64,{base64.b64encode(picture).decode()}"


def open_picture(file: IO[bytes]) -> Image.Image:
    """Reads no more than the header."""
    start = file.read(12)
    is_common = start.startswith((b"\xff\xd8", b"\x89PNG"))  # spares loading all of Pillow's formats
    try:
        return Image.open(file, formats=("JPEG", "PNG") if is_common else _all_formats())
    except Image.UnidentifiedImageError:
        if start[4:8] != b"ftyp" or start[8:] not in _HEIF_BRANDS:
            raise
    # Opened directly: registering the format would change Pillow for the host program too.
    from pillow_heif import HeifImageFile

    file.seek(0)
    return HeifImageFile(file)


@cache
def _all_formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _NOT_PICTURES]


def _is_turned(picture: Image.Image) -> bool:
    if picture.format == "JPEG" and "exif" not in picture.info and "xmp" not in picture.info:
        return False  # most crops; looking for tags costs a tenth of their decoding
    return picture.getexif().get(_ORIENTATION, 1) != 1


def check_size(width: int, height: int) -> None:
    if not width or not height:
        raise ImageError("the picture has no pixels")
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width} x {height} is larger than the limit of {MAX_PIXELS // 10**6} megapixels")


def _from_pillow(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith(("I", "F")):
        return _from_array(np.asarray(picture), "rgb")
    info = picture.info
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, _BACKDROP), picture.convert("RGBA"))
    picture = in_srgb(picture if picture.mode in ("RGB", "CMYK") else picture.convert("RGB"), info)
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def _from_array(array: np.ndarray, color_order: ColorOrder) -> np.ndarray:
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.dtype.kind not in "uif":
        raise ImageError(f"Expected numbers of shape (height, width, 1, 3 or 4), not {array.dtype} {array.shape}.")
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.dtype != np.uint8:
        pixels = _to_bytes(pixels)
    if pixels.shape[2] == 4:
        pixels = _from_pillow(Image.fromarray(np.ascontiguousarray(pixels)))
    if pixels.shape[2] == 1:
        return pixels.repeat(3, axis=2)
    return pixels[..., ::-1] if color_order == "bgr" else pixels


def _to_bytes(pixels: np.ndarray) -> np.ndarray:
    lowest, highest = float(pixels.min()), float(pixels.max())
    is_float = pixels.dtype.kind == "f"
    if is_float and _is_standardised(pixels, lowest, highest):
        raise ImageError(
            f"Pixel values run from {lowest:.3g} to {highest:.3g}, as in a frame that was standardised by mean and "
            "deviation. Pass the frame from before that step, with values of 0-1 or 0-255."
        )
    # Resampling overshoots a little, hence the slack at both ends.
    scale = next(
        (top for top in ((1, 255) if is_float else (255, 65535)) if highest <= top * (1.2 if is_float else 1)), 0
    )
    if not scale or not lowest >= -0.2 * scale:
        raise ImageError(f"Pixel values run from {lowest:g} to {highest:g}; expected 0-1, 0-255 or 16-bit integers.")
    return np.rint(pixels * np.float32(255 / scale)).clip(0, 255).astype(np.uint8)


def _is_standardised(pixels: np.ndarray, lowest: float, highest: float) -> bool:
    if not -_MOST_DEVIATIONS < lowest <= highest < _MOST_DEVIATIONS:
        return False
    sample = pixels[:: len(pixels) // 64 + 1, :: pixels.shape[1] // 64 + 1]
    if 1.2 < highest < 4 and (sample % 1).any():  # too bright for 0-1, and black for 0-255
        return True
    if lowest >= 0:
        return False
    # Resampling leaves a thin, shallow rim of negative values beside edges, never whole areas of them.
    if lowest < -0.2 * highest or (sample < -0.01 * highest).mean() > 0.1:
        return True
    levels = 255 * (sample[..., :3] * _IMAGENET_DEVIATION + _IMAGENET_MEAN)
    return bool(np.abs(levels - np.rint(levels)).max() < 0.05)
