"""Crops to vectors: the one path that files, frames and queries all take."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_SIZE, LABELS
from reid_sdk.core.monochrome import is_surely_monochrome, without_colour
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Features, Key, Vectors
from reid_sdk.errors import PluginError, blame
from reid_sdk.media.crops import Crop, Crops
from reid_sdk.profiles.registry import Registry

BATCH = 128


def without_casts(crops: Sequence[Crop]) -> Crops:
    """The crops as a batch, with the cast taken from each picture that is surely grey beneath it."""
    batch = Crops(crops)
    if not batch.monochrome.any():
        return batch
    return Crops(
        [
            replace(crop, image=without_colour(crop.image), encoded=None) if is_grey else crop
            for crop, is_grey in zip(crops, is_surely_monochrome(batch.pixels), strict=True)
        ]
    )


def parse_people(registry: Registry, crops: Sequence[Crop], labels: np.ndarray | None = None) -> People:
    """With `labels`, as stored earlier, the parser is not run."""
    batch = without_casts(crops)
    labels = _labels(registry, batch) if labels is None else labels
    return People.parsed_from(batch, labels, [crop.image for crop in batch])


def _labels(registry: Registry, crops: Crops) -> np.ndarray:
    with blame(f"The {registry.parser}"):
        maps = registry.parser.parse(crops)
        if len(maps) != len(crops):
            raise ValueError(f"it returned {len(maps)} label maps for {len(crops)} crops")
        fitting = isinstance(maps, np.ndarray) and maps.shape[:0:-1] == CROP_SIZE
        labels = np.asarray(
            maps if fitting else [_at_working_size(np.asarray(one, np.uint8)) for one in maps], np.uint8
        )
        if labels.ndim != 3 or labels.max() >= len(LABELS):
            raise ValueError(f"label maps must be two-dimensional, with values from 0 to {len(LABELS) - 1}")
    return labels


def _at_working_size(labels: np.ndarray) -> np.ndarray:
    return (
        labels
        if labels.shape[::-1] == CROP_SIZE
        else cv2.resize(labels, CROP_SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
    )


def measure(registry: Registry, people: People, keys: Iterable[Key] | None = None) -> Features:
    """Vectors for `keys`, by default for all of the profile's."""
    if keys is None:
        registry.require_all_channels()
    wanted: dict[str, list[str]] = {}
    for key in registry.keys if keys is None else keys:
        wanted.setdefault(key.channel, []).append(key.region)
    features = {}
    for name, regions in wanted.items():
        channel = registry.channels[name]
        with blame(f"The {channel}"):
            extracted = channel.extract_batch(people, regions)
            for region in regions:
                values, present = extracted[region].values.astype(channel.dtype, copy=False), extracted[region].present
                if values.ndim != 2 or not len(values) == len(present) == len(people):
                    raise PluginError(f"The {channel} gave shape {values.shape} for {len(people)} people.")
                if values.dtype.kind == "f" and not np.isfinite(values[present]).all():
                    raise PluginError(f"The {channel} gave NaN or infinity for {region}. To abstain, return None.")
                features[Key(region, name)] = Vectors(values, present)
    return features
