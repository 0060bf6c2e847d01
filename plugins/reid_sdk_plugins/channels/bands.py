"""Splits a region into horizontal bands."""

import numpy as np


def band_weights(row_areas: np.ndarray, bands: int, padding: int) -> np.ndarray:
    """(people, bands, rows): what a pixel of each row weighs in the mean of each band. `row_areas` is (people, rows).

    Bands hold equal shares of a softened area, so a stray pixel or an outstretched arm barely moves them. A row that
    lies between the middles of two bands is split between them. `padding` is added to each band's area, so that a band
    of few pixels counts for little.
    """
    areas = row_areas.astype(np.float32)
    widths = np.sqrt(areas)
    above = widths.cumsum(axis=1) - widths / 2
    positions = (above / (widths.sum(axis=1, keepdims=True) + 1e-6) * bands - 0.5).clip(0, bands - 1)
    shares = np.maximum(1 - abs(positions[:, None] - np.arange(bands, dtype=np.float32)[:, None]), 0)
    return np.asarray(shares / ((shares * areas[:, None]).sum(axis=2, keepdims=True) + padding))
