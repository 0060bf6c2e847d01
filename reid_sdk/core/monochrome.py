"""Tells one-channel pictures, such as night-time infrared, from colour ones, even when a cast tints them.

In such a picture, a pixel's tint (its Cr and Cb) follows from its brightness, and a little from its place, since lenses
darken the corners. In a colour picture, skin, clothes and the street are tinted differently at one brightness.
"""

import cv2
import numpy as np

_SQUARE, _BLOCK = 4, 4
"""Pixels are averaged in squares, against noise, and squares in blocks as large as those in which codecs keep tints."""
# The tint that may be left unexplained, in 8-bit levels. Clipping and codecs leave more of it under a stronger cast.
_LEAST_SLACK, _SLACK_PER_CAST, _MOST_SLACK = 0.4, 0.12, 1.8
_MOST_SLACK_IF_SURE = 0.45
_FAINT = 1.5  # a tint that rounding and codecs can add or take away
_MIDTONES = (40, 215)
_LEAST_SHARE_OF_CAST = 0.15
_SAME_TONE, _MOST_IN_TWO_TONES = 4, 0.8


def is_monochrome(pixels: np.ndarray, most_slack: float = _MOST_SLACK) -> np.ndarray:
    """For (n, 128, 64, 3) RGB crops, whether each is a grey picture, with or without a cast."""
    squares = _averaged(pixels, _SQUARE).astype(np.float32)
    split = cv2.cvtColor(squares.reshape(len(pixels), -1, 3), cv2.COLOR_RGB2YCrCb).reshape(squares.shape)
    blocks = _averaged(split, _BLOCK).reshape(len(pixels), -1, 3)
    light, tints = blocks[..., 0], blocks[..., 1:] - 0.5  # OpenCV centres the tints of floats on a half
    cast = tints.mean(axis=1)
    strength = np.linalg.norm(cast, axis=1)
    slack = np.minimum(_LEAST_SLACK + _SLACK_PER_CAST * strength, most_slack)

    # A cast spares no midtone, as a red coat spares the grey street behind it.
    along_cast = (tints * cast[:, None]).sum(axis=2) / (strength[:, None] + 1e-6)
    is_spared = along_cast < _LEAST_SHARE_OF_CAST * strength[:, None] - _FAINT
    is_everywhere = ~(is_spared & (light > _MIDTONES[0]) & (light < _MIDTONES[1])).any(axis=1)
    is_flat_colour = (strength > _FAINT) & _has_two_tones(split[..., 0].reshape(len(pixels), -1))
    return np.asarray((_unexplained(tints, split[..., 0]) < slack) & is_everywhere & ~is_flat_colour)


def is_surely_monochrome(pixels: np.ndarray) -> np.ndarray:
    """The stricter test, for taking a picture's colour away.

    A dull outfit behind a strong colour filter can pass for heavily compressed infrared. Neither can answer a colour
    query, but what faint colour the first has still tells one person from another.
    """
    return is_monochrome(pixels, _MOST_SLACK_IF_SURE)


def without_colour(picture: np.ndarray) -> np.ndarray:
    """An RGB picture's brightness, still as RGB."""
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def _averaged(pictures: np.ndarray, side: int) -> np.ndarray:
    count, height, width, planes = pictures.shape
    column = pictures.reshape(count * height, width, planes)
    small = cv2.resize(column, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
    return small.reshape(count, height // side, width // side, planes)


def _has_two_tones(brightness: np.ndarray) -> np.ndarray:
    """Any one or two flat colours fit a curve, so they are no sign of a cast."""
    darkest, brightest = brightness.min(axis=1, keepdims=True), brightness.max(axis=1, keepdims=True)
    from_extreme = np.minimum(brightness - darkest, brightest - brightness)
    return np.asarray((from_extreme < _SAME_TONE).mean(axis=1) > _MOST_IN_TWO_TONES)


def _unexplained(tints: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    """The root mean square of the tints that a cubic in brightness and a slope across the crop leave over."""
    level = brightness / 128 - 1
    powers = _averaged(np.stack([np.ones_like(level), level, level * level, level * level * level], axis=3), _BLOCK)
    places = np.broadcast_to(np.indices(powers.shape[1:3]).transpose(1, 2, 0), (*powers.shape[:3], 2))
    terms = np.concatenate([powers, places], axis=3, dtype=float).reshape(*tints.shape[:2], -1)
    fit = np.linalg.solve(terms.mT @ terms + 1e-4 * np.eye(terms.shape[2]), terms.mT @ tints)
    return np.asarray(np.sqrt(np.square(tints - terms @ fit).sum(axis=2).mean(axis=1)))
