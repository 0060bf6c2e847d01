"""Hand-made histograms in horizontal bands of a region: colours, and edges."""

from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np
from pydantic import Field

import reid_sdk
from reid_sdk import People, Vectors
from reid_sdk_plugins.channels.bands import band_weights
from reid_sdk_plugins.networks import WEIGHTS, cache_sized, project

BANDS = {"body": 8, "upper_clothes": 3, "pants": 2}
BASES = WEIGHTS / "banded.npz"
_LAB_BINS = (6, 7, 7)
_EDGE_LEVEL = np.minimum(np.log2(np.arange(511) + 1), 6).astype(np.int64)
_EDGE_BINS = 3 * 7


class Banded(reid_sdk.EmbeddingChannel):
    """Each band's histogram is stored as its main components, which keeps a tenth of the bytes."""

    version = "1"
    dtype = np.float16

    def files(self) -> list[Path]:
        return [BASES]

    def histograms(self, people: People, region: str) -> np.ndarray:
        """(people, bands, bins) square roots of shares."""
        raise NotImplementedError

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return {
            region: Vectors(
                project(self.histograms(people, region), BASES, self.name).reshape(len(people), -1), people.has(region)
            )
            for region in regions
        }


class Palette(Banded):
    name = "palette"
    version = "2"
    weight = 0.3
    calibrated_size = 64

    class Options(reid_sdk.Options):
        grey_world: float = Field(0.5, ge=0, le=1)
        """The share of the crop's mean colour that is taken for a cast, and removed."""

    def histograms(self, people: People, region: str) -> np.ndarray:
        """Joint histograms of Lab, in which a pixel is split trilinearly between the eight bins around it."""
        inside = reid_sdk.region_mask(people.labels[:, ::2, ::2], region)
        cast = (people.sparse_lab[:, ::4, ::4, 1:].mean(axis=(1, 2), dtype=np.float32) - 128) * self.options.grey_world
        return np.concatenate(
            [
                _in_bands(_colours_by_strip(people.sparse_lab[some], inside[some], cast[some]), inside[some], region)
                for some in cache_sized(len(people))
            ]
        )


class Edges(Banded):
    name = "edges"
    weight = 0.12
    regions = tuple(BANDS)
    calibrated_size = 20

    def histograms(self, people: People, region: str) -> np.ndarray:
        """Histograms of the gradient's strength, in octaves, times its direction: slanting, upright or level."""
        grey, inside = people.grey.astype(np.int16), reid_sdk.region_mask(people.labels, region)
        inside[:, [0, -1]] = inside[:, :, [0, -1]] = False
        across, down = (abs(np.roll(grey, 1, axis) - np.roll(grey, -1, axis))[inside] for axis in (2, 1))
        bins = 3 * _EDGE_LEVEL[across + down] + (across > 2 * down) + 2 * (down > 2 * across)
        counts = np.bincount(_strips(inside) * _EDGE_BINS + bins, minlength=_strip_areas(inside).size * _EDGE_BINS)
        return _in_bands(counts.astype(np.float32), inside, region)


def _strip_areas(inside: np.ndarray) -> np.ndarray:
    """Pixels are counted in strips of two rows, which are then shared among the bands."""
    return np.asarray(inside.reshape(len(inside), inside.shape[1] // 2, -1).sum(axis=2, dtype=np.uint16))


def _strips(inside: np.ndarray) -> np.ndarray:
    """The strip of each pixel that is `inside`, numbered through the whole batch."""
    areas = _strip_areas(inside).ravel()
    return np.arange(len(areas)).repeat(areas)


def _in_bands(counts: np.ndarray, inside: np.ndarray, region: str) -> np.ndarray:
    """From the histograms of all strips, laid end to end, to the square roots of each band's shares."""
    weights = band_weights(_strip_areas(inside), BANDS.get(region, 1), padding=4)
    return np.asarray(np.sqrt(weights @ counts.reshape(len(inside), weights.shape[2], -1)))


def _colours_by_strip(lab: np.ndarray, inside: np.ndarray, cast: np.ndarray) -> np.ndarray:
    """The joint histograms of all strips, laid end to end. `cast` is (people, 2), and is taken from a and b."""
    strips = _strips(inside)
    places = lab.reshape(-1, 3).compress(inside.ravel(), axis=0).T.astype(np.float32, order="C")
    places[0] /= 255
    places[1:] -= (128 + cast.T).repeat(_strip_areas(inside).sum(axis=1, dtype=int), axis=1)
    # Cameras give dull colours, so the bins are finest near grey.
    places[1:] = np.arcsinh(places[1:] / 4) / np.float32(2 * np.arcsinh(50 / 4)) + 0.5
    places = places.clip(0, 0.9999) * (np.array(_LAB_BINS, np.float32)[:, None] - 1)

    below = np.floor(places)
    steps = np.array([_LAB_BINS[1] * _LAB_BINS[2], _LAB_BINS[2], 1], np.float32)  # between neighbouring bins
    lowest_bins = strips * prod(_LAB_BINS) + (steps @ below).astype(int)
    light, red, yellow = ((1 - excess, excess) for excess in places - below)
    counts = np.zeros(_strip_areas(inside).size * prod(_LAB_BINS), np.float32)
    for corner in np.ndindex(2, 2, 2):
        np.add.at(counts[int(steps @ corner) :], lowest_bins, light[corner[0]] * red[corner[1]] * yellow[corner[2]])
    return counts
