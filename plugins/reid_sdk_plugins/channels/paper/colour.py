"""The papers' colour channels: binary histograms of L, a and b, and the distance between mean colours."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from pydantic import Field

import reid_sdk
from reid_sdk import Attribute, Colour, People, Vectors
from reid_sdk_plugins.channels.paper.histograms import masked_histograms

_THRESHOLD = 1.5  # k_inc in paper 1
_DISTANCE_LIMIT = 35  # k_d
_OVER_ILLUMINATED = 0.01


def histograms(people: People, regions: Sequence[str], axis: int) -> np.ndarray:
    """(regions, people, 256) counts of one Lab axis."""
    masks = (reid_sdk.region_mask(people.labels, region) for region in regions)
    return masked_histograms(people.lab[..., axis], masks, 256)


def per_region(values: np.ndarray, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
    return {region: Vectors(rows, people.has(region)) for region, rows in zip(regions, values, strict=True)}


def smooth(counts: np.ndarray, length: int) -> np.ndarray:
    """Paper 2, section 2.1: a uniform filter along the last axis, with the ends mirrored."""
    rows = counts.reshape(-1, counts.shape[-1]).astype(float)
    return cv2.blur(rows, (length, 1), borderType=cv2.BORDER_REFLECT).reshape(counts.shape)


def to_64_bins(counts: np.ndarray) -> np.ndarray:
    """Paper 1, section 2.3.1: the mean of each four neighbouring bins."""
    return np.asarray(np.einsum("...i->...", counts.reshape(*counts.shape[:-1], 64, 4)) / 4)


def stretch(histograms: np.ndarray) -> np.ndarray:
    """Paper 1, Algorithm 1, on each row of 64 bins. The comments number its steps."""
    bins = np.where(histograms < histograms.mean(axis=1, keepdims=True), 0.0, histograms)  # 1 and 2
    average, peak = bins.mean(axis=1), bins.argmax(axis=1)  # 3 and 4
    _spill_upwards(bins, average, peak)  # 5 to 11
    _spill_upwards(bins[:, ::-1], average, 63 - peak)  # 12
    occupied = bins > 0
    rows = np.flatnonzero(occupied.sum(axis=1) > 2)  # step 13 would leave nothing of the others
    bins[rows, occupied[rows].argmax(axis=1)] = bins[rows, 63 - occupied[rows, ::-1].argmax(axis=1)] = 0  # 13
    return bins


def _spill_upwards(bins: np.ndarray, average: np.ndarray, peak: np.ndarray) -> None:
    """Each bin past the peak gives half of its excess to the next four. What spills past the end is lost."""
    for index in range(64):
        excess = np.where((index > peak) & (bins[:, index] > average), 0.5 * (bins[:, index] - average), 0)
        bins[:, index] -= excess
        bins[:, index + 1 : index + 5] += 0.25 * excess[:, None]


def binarise(bins: np.ndarray) -> np.ndarray:
    """Paper 1, equations 1 and 2: 64 bins to one word, with bin 0 as its lowest bit."""
    prominent = (bins >= _THRESHOLD * bins.mean(axis=-1, keepdims=True)) & (bins > 0)
    return np.packbits(prominent, axis=-1, bitorder="little").view("<u8")


def to_lab(colour: Colour) -> np.ndarray:
    return cv2.cvtColor(np.array([[colour.rgb]], np.uint8), cv2.COLOR_RGB2Lab)[0, 0]


class BinaryHistogram(reid_sdk.Channel):
    """Which of 64 levels of one Lab axis are prominent."""

    version = "1"
    weight = 0.13
    dtype = np.uint64
    word_radius = 1
    """A described colour sets this many bits on each side of its own."""

    def __init__(self, name: str) -> None:
        self.name, self.axis = name, "Lab".index(name)

    def bins(self, counts: np.ndarray) -> np.ndarray:
        return to_64_bins(counts)

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return per_region(binarise(self.bins(histograms(people, regions, self.axis))), people, regions)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Paper 1, equations 3 and 4; paper 2, equation 1: the bins set in both, over those set in either."""
        either = np.bitwise_count(queries | gallery.T)
        return np.divide(np.bitwise_count(queries & gallery.T), either + (either == 0), dtype=np.float32)

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        if not isinstance(attribute, Colour):
            return None
        return binarise(abs(np.arange(64) - int(to_lab(attribute)[self.axis]) // 4) <= self.word_radius)


class Lightness(BinaryHistogram):
    word_radius = 5

    class Options(reid_sdk.Options):
        smoothing: int = Field(1, ge=1, le=63)
        """The length of paper 2's filter; 1 leaves the histogram as it is."""
        smooth_at: Literal[256, 64] = 256

    def __init__(self) -> None:
        super().__init__("L")

    def bins(self, counts: np.ndarray) -> np.ndarray:
        length = self.options.smoothing
        bins = (
            to_64_bins(smooth(counts, length)) if self.options.smooth_at == 256 else smooth(to_64_bins(counts), length)
        )
        return stretch(bins.reshape(-1, 64)).reshape(bins.shape)


class MeanColour(reid_sdk.Channel):
    name = "d"
    version = "1"
    weight = 0.31

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        """Paper 1, equation 5: the mean level of each axis."""
        counts = np.stack([histograms(people, regions, axis) for axis in range(3)], axis=2)
        return per_region(counts @ np.arange(256) / counts.sum(axis=-1).clip(1), people, regions)

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return np.asfortranarray(vectors)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Paper 1, equations 6 and 7."""
        squared = sum(np.square(queries[:, [axis]] - gallery[:, axis]) for axis in range(3))
        return np.asarray(np.maximum(1 - np.sqrt(squared) / _DISTANCE_LIMIT, 0))

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        return to_lab(attribute) if isinstance(attribute, Colour) else None

    def describe(self, vector: np.ndarray, region: str) -> str:
        rgb = cv2.cvtColor(np.rint(vector).astype(np.uint8)[None, None], cv2.COLOR_Lab2RGB)
        return f"#{rgb.tobytes().hex()}"


class Exposure(reid_sdk.Channel):
    """The share of a region that is pure white. It abstains above 1%, as in paper 1, section 2.3.1."""

    name = "exposure"
    version = "1"
    weight = 0.0

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        counts = histograms(people, regions, axis=0)
        shares = counts[..., -1:] / counts.sum(axis=-1, keepdims=True).clip(1)
        return {
            region: Vectors(rows, people.has(region) & (rows[:, 0] <= _OVER_ILLUMINATED))
            for region, rows in zip(regions, shares, strict=True)
        }

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return 1 - np.abs(queries - gallery.T)
