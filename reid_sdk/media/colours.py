"""Brings wide-gamut and HDR colours to sRGB, in which colours are named and compared."""

import io
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image

# Video and HEIF files name their curves and primaries by the numbers of ITU-T H.273.
_PQ, _HLG = 16, 18
_BT2020_TO_SRGB = ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187))
_P3_TO_SRGB = ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983))
_TO_SRGB = {9: _BT2020_TO_SRGB, 11: _P3_TO_SRGB, 12: _P3_TO_SRGB}
_BT2020_LUMINANCE = (0.2627, 0.6780, 0.0593)
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000  # ITU-R BT.2408
_KNEE = 0.75  # light above this share of white is compressed, so that highlights keep their hue
_LEVELS = 65535


def is_wide(transfer: int, primaries: int) -> bool:
    return transfer in (_PQ, _HLG) or primaries in _TO_SRGB


def wide_to_srgb(pixels: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """From 16-bit RGB to 8-bit."""
    light = _light_of_levels(transfer)[pixels]
    if transfer == _HLG:
        light *= cv2.pow(cv2.transform(light, np.array([_BT2020_LUMINANCE])), 0.2)[..., None]
    if primaries in _TO_SRGB:
        light = cv2.transform(light, np.array(_TO_SRGB[primaries]))
    is_hdr = transfer in (_PQ, _HLG)
    if is_hdr:
        peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2].clip(_KNEE))
        light *= ((1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)) / peak)[..., None]
    return _bytes_of_levels(is_hdr)[(light.clip(0, 1) * _LEVELS).astype(np.uint16)]


@cache
def _light_of_levels(transfer: int) -> np.ndarray:
    """Linear light, with white at 1."""
    signal = np.linspace(0, 1, _LEVELS + 1)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        light *= 10_000 / _WHITE_NITS
    elif transfer == _HLG:
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light *= (_HLG_PEAK_NITS / _WHITE_NITS) ** (1 / 1.2)  # the display's gamma of 1.2 is applied to luminance
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return light.astype(np.float32)


@cache
def _bytes_of_levels(is_hdr: bool) -> np.ndarray:
    """HDR takes the curve of ordinary video (BT.1886), so that it matches the same scene filmed without HDR."""
    light = np.linspace(0, 1, _LEVELS + 1)
    signal = light ** (1 / 2.4)
    if not is_hdr:
        signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * signal - 0.055)
    return np.rint(255 * signal).astype(np.uint8)


def in_srgb(picture: Image.Image, info: dict[Any, Any]) -> Image.Image:
    """An RGB or CMYK picture, converted by the colour profile in `info`, if that holds one."""
    if profile := info.get("icc_profile"):
        transform = _transform(profile, picture.mode)
        return transform.point(picture) if transform else picture
    if (named := info.get("nclx_profile")) and is_wide(
        *(codes := (named["transfer_characteristics"], named["color_primaries"]))
    ):
        return Image.fromarray(wide_to_srgb(np.asarray(picture) * np.uint16(257), *codes))
    return picture


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> Any:
    """None if there is nothing to do. As in a browser, a profile that is broken or does not fit is ignored."""
    from PIL import ImageCms

    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        # Without its cache of one pixel, a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except ImageCms.PyCMSError:
        return None
