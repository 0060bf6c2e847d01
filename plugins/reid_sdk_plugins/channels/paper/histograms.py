"""Counts values within masks, and compares histograms."""

from collections.abc import Iterable

import numpy as np

_BLOCK = 4096  # people whose histograms stay in the processor's cache while every query is compared with them


def masked_histograms(values: np.ndarray, masks: Iterable[np.ndarray], bins: int) -> np.ndarray:
    """(masks, people, bins) counts of `values` within each mask. Values and masks are (people, height, width)."""
    numbered = values + bins * np.arange(len(values), dtype=np.int32)[:, None, None]  # each person has their own bins
    return np.stack([np.bincount(numbered[mask], minlength=len(values) * bins).reshape(-1, bins) for mask in masks])


def intersections(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Paper 1, equation 8: the sum over bins of the smaller share. It is quickest on a gallery in Fortran order."""
    totals = np.empty((len(queries), len(gallery)), np.float32)
    for start in range(0, len(gallery), _BLOCK):
        block = np.ascontiguousarray(gallery[start : start + _BLOCK].T)
        for query, total in zip(queries, totals, strict=True):
            total[start : start + _BLOCK] = np.minimum(query[:, None], block).sum(axis=0)
    return np.minimum(totals, 1, out=totals)
