"""What people call a colour, as cameras record it: far duller than CSS has it.

A colour is a 16-bit code on a grid over Lab, and a name is a table of how well each code fits it.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from reid_sdk import Colour

_LEVELS, _STEPS, _REACH = 32, 45, float(np.arcsinh(100 / 4))
_AXIS = 4 * np.sinh(np.linspace(-_REACH, _REACH, _STEPS, dtype=np.float32))
_L = np.linspace(0, 100, _LEVELS, dtype=np.float32)[:, None, None]
_CHROMA = np.hypot(_AXIS[:, None], _AXIS)
_HUE = np.degrees(np.arctan2(_AXIS, _AXIS[:, None]))


class Span(NamedTuple):
    """Where a name fits half-way at each end. Lightness runs to 100, and hue is in degrees."""

    lightness: tuple[float, float]
    chroma: tuple[float, float]
    hue: tuple[float, float] | None
    middle: float
    """The lightness that parts its dark shades from its light ones."""


NAMES = {
    "black": Span((-99, 18), (-99, 8), None, 12),
    "white": Span((66, 199), (-99, 8), None, 80),
    "grey": Span((29, 62), (-99, 5.5), None, 47),
    "red": Span((10, 66), (16, 999), (-5, 46), 32),
    "pink": Span((40, 199), (13, 999), (-33, 24), 62),
    "orange": Span((45, 199), (36, 999), (46, 74), 58),
    "brown": Span((12, 53), (6, 38), (36, 94), 33),
    "beige": Span((52, 90), (9, 32), (50, 104), 66),
    "yellow": Span((44, 199), (22, 999), (74, 118), 68),
    "green": Span((11, 199), (8, 999), (122, 216), 42),
    "blue": Span((8, 199), (5.5, 999), (209, 298), 40),
    "purple": Span((8, 70), (16, 999), (304, 339), 40),
}
_BLOND = Span((36, 90), (9, 45), (52, 102), 58)  # darker and richer than the beige of cloth


def encode(lab: np.ndarray) -> np.ndarray:
    """8-bit Lab to codes."""
    level = np.rint(lab[..., 0].clip(0, 255) / 255 * (_LEVELS - 1))
    steps = np.rint((np.arcsinh((lab[..., 1:3] - 128) / 4) / _REACH + 1) / 2 * (_STEPS - 1)).clip(0, _STEPS - 1)
    return np.asarray((level * _STEPS + steps[..., 0]) * _STEPS + steps[..., 1], np.uint16)


@cache
def decoded() -> np.ndarray:
    """Each code's L*, a* and b*."""
    return np.stack(np.broadcast_arrays(_L, _AXIS[:, None], _AXIS), axis=-1).reshape(-1, 3)


def to_lab(colour: Colour) -> np.ndarray:
    return cv2.cvtColor(np.array([[colour.rgb]], np.float32) / 255, cv2.COLOR_RGB2Lab)[0, 0] * (2.55, 1, 1) + (
        0,
        128,
        128,
    )


@lru_cache(maxsize=128)
def code_of(colour: Colour) -> int:
    return int(encode(to_lab(colour)))


def _above(values: np.ndarray, edge: float, softness: float) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh((values - edge) / (2 * softness)))


def _hue_gap(hue: float) -> np.ndarray:
    return np.asarray(abs((_HUE - hue + 180) % 360 - 180))


@cache
def _named(span: Span, shade: str | None) -> np.ndarray:
    (darkest, lightest), (dullest, richest) = span.lightness, span.chroma
    if shade in ("light", "pale"):
        darkest, lightest, dullest = span.middle + 3, lightest + 14, min(dullest, max(dullest * 0.6, 7))
    elif shade == "dark":
        darkest, lightest, dullest = min(darkest - 8, span.middle - 25), span.middle - 3, dullest * 0.7
    elif shade == "bright" and span.hue:
        darkest, dullest = max(darkest, 28), max(dullest * 1.5, 30)
    if shade == "pale":
        richest = min(richest, 30)
    # Chroma is judged by ratio: 3 against 6 differs as much as 20 against 40.
    chroma = np.log(_CHROMA + 2)

    def fit(softness: float) -> np.ndarray:
        plane = 1 - _above(chroma, float(np.log(richest + 2)), 0.24 * softness)
        if span.hue:
            plane *= _above(chroma, float(np.log(dullest + 2)), 0.24 * softness)
            plane *= 1 - _above(_hue_gap(sum(span.hue) / 2), (span.hue[1] - span.hue[0]) / 2, 6 * softness)
        return np.asarray(_above(_L, darkest, 4.2 * softness) * (1 - _above(_L, lightest, 4.2 * softness)) * plane)

    # The faint, wide part orders the near misses.
    return 0.88 * fit(1) + 0.12 * fit(2.5)


def _near(colour: Colour) -> np.ndarray:
    """Closeness to an exact colour, forgiving one that is darker or duller more than one of another hue."""
    light, red, yellow = ((to_lab(colour) - (0, 128, 128)) / (2.55, 1, 1)).tolist()
    wanted, seen = float(np.arcsinh(np.hypot(red, yellow) / 8)), np.arcsinh(_CHROMA / 8)
    turn = np.radians(_hue_gap(float(np.degrees(np.arctan2(yellow, red))))) ** 2 * wanted * seen
    plane = np.exp(-(((seen - wanted) / np.where(seen < wanted, 1.1, 0.8)) ** 2) - turn / 1.2)
    light = min(max(light, 8), 92)
    return np.asarray(np.exp(-(((_L - light) / np.where(light > _L, 26, 20)) ** 2)) * plane)


@cache
def _exclusiveness() -> np.ndarray:
    """Lower where several names fit, since people would then disagree."""
    return np.asarray(1.4 / (sum(_named(span, None) for span in NAMES.values()) + 0.4))


@lru_cache(maxsize=128)
def fit_table(name: str, shade: str | None, rgb: tuple[int, int, int]) -> np.ndarray:
    """For each code, how well it fits the colour, in [0, 1]."""
    if name in NAMES:
        table = _named(NAMES[name], shade) * (1 if shade else _exclusiveness())
    elif name == "blond":
        table = _named(_BLOND, shade)
    elif name == "bright":
        table = _above(_CHROMA, 35, 6) * _above(_L, 35, 6)
    elif name in ("dark", "light"):
        table = (1 - _above(_L, 32, 5) if name == "dark" else _above(_L, 56, 6)) * np.ones_like(_CHROMA)
    else:
        table = _near(Colour(name, rgb))
    return np.minimum(table, 1, dtype=np.float32).ravel()
