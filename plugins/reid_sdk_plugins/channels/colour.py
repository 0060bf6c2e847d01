"""The main colours of a garment, for text search and for `describe`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

import reid_sdk
from reid_sdk import LABEL_IDS, Attribute, Colour, People, Vectors
from reid_sdk_plugins.channels.colour_names import NAMES, code_of, decoded, encode, fit_table
from reid_sdk_plugins.channels.dominant_colours import dominant_colours, samples
from reid_sdk_plugins.networks import cache_sized

_COLOURS = 4
_WHOLE = 65535
# How soon part of a garment counts for the whole. Shadows and bags make part of anything black.
_STEEPNESS = {"black": 0.5, "white": 1.4, "grey": 1.4}
_STEEPNESS_OF_HUES, _STEEPNESS_OF_PARTS = 2.0, 1.55
_NEARLY_GREY = 14
_TYPICAL_LIGHTNESS = 115
_ABOVE_HEM = 0.7  # of the area of a dress


class ColourNames(reid_sdk.Channel):
    """A vector is the codes of four colours, then their shares. It abstains on grey and infrared pictures."""

    name = "colour"
    version = "2"
    weight = 0.0
    regions = ("hat", "hair", "sunglasses", "scarf", "upper_clothes", "gloves", "pants", "socks", "shoes", "bag")
    dtype = np.uint16

    class Options(reid_sdk.Options):
        white_balance: float = Field(0.3, ge=0, le=1)
        """The share of the cast of the crop's greyish pixels that is removed."""
        exposure: float = Field(0.12, ge=0, le=1)
        """How far a crop's lightness is brought towards the typical."""

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        sample = (
            people.sparse_lab[:, 1::2, 1::2]
            .reshape(len(people), -1, 3)
            .transpose(2, 0, 1)
            .astype(np.float32, order="C")
        )
        sample[1:] -= 128
        greyish = np.hypot(sample[1], sample[2]) < _NEARLY_GREY
        cast = (sample[1:] * greyish).sum(axis=2) / (greyish.sum(axis=1) + 20) * self.options.white_balance
        gain = (_TYPICAL_LIGHTNESS / sample[0].mean(axis=1).clip(50, 180)) ** self.options.exposure

        chosen, present = _samples(people, regions)
        found = np.hstack(
            [dominant_colours(people.sparse_lab[some], chosen[:, some], _COLOURS) for some in cache_sized(len(people))]
        )
        found[..., 0] *= gain[:, None]
        found[..., 1:3] -= cast.T[:, None]
        vectors = np.concatenate([encode(found), (found[..., 3] * _WHOLE).astype(np.uint16)], axis=-1)
        present &= ~people.monochrome & found[..., 3].any(axis=-1)
        return {region: Vectors(rows, seen) for region, rows, seen in zip(regions, vectors, present, strict=True)}

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        wanted, seen = (
            (decoded()[side[:, :_COLOURS]] * side[:, _COLOURS:, None]).sum(axis=1) / _WHOLE
            for side in (queries, gallery)
        )
        return np.asarray(np.exp(-np.linalg.norm(wanted[:, None] - seen, axis=2) / 25))

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        if not isinstance(attribute, Colour):
            return None
        return np.array([code_of(attribute)] * _COLOURS + [_WHOLE // _COLOURS] * _COLOURS)

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        """The share of the garment that fits, against the share expected."""
        assert isinstance(attribute, Colour)
        if region == "hair" and attribute.name in ("beige", "yellow"):
            attribute = replace(attribute, name="blond")
        steepness = _STEEPNESS.get(attribute.name, _STEEPNESS_OF_HUES)
        if attribute.coverage < 1:
            steepness = _STEEPNESS_OF_PARTS / attribute.coverage
        return np.asarray(np.tanh(_share(attribute, gallery) * np.float32(steepness)) / np.float32(np.tanh(steepness)))

    def describe(self, vector: np.ndarray, region: str) -> str:
        def share(name: str, shade: str | None = None) -> float:
            return float(_share(Colour(name, (0, 0, 0), shade), vector[None])[0])

        if region == "hair":
            return max(
                ("dark", "brown", "grey", "blond"), key=lambda name: share(name) * (1.3 if name == "dark" else 1)
            )
        first, second = sorted(NAMES, key=share, reverse=True)[:2]
        if (
            share(second) > 0.3
            and {first, second} not in ({"grey", "white"}, {"grey", "black"})
            and share(first) + share(second) < 1.02
        ):
            return f"{first} and {second}"
        if first in ("grey", "blue", "green", "red", "brown", "purple", "pink"):
            shade = max(("light", "dark"), key=lambda shade: share(first, shade))
            if share(first, shade) > 0.92 * share(first):
                return f"{shade} {first}"
        return first


def _samples(people: People, regions: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Per region and person, the pixels to take colours from, and whether it shows. A dress's hem stands for pants."""
    areas = np.stack([people.area(region) for region in regions])
    chosen = samples(people.labels, areas, [LABEL_IDS[region] for region in regions])
    present = np.stack([people.has(region) for region in regions])
    if "pants" in regions and (dresses := _wears_dress(people)).any():
        labels, top = people.labels[dresses], LABEL_IDS["upper_clothes"]
        above = (labels == top).sum(axis=2, dtype=np.uint8).cumsum(axis=1)
        hems = np.where((above >= _ABOVE_HEM * above[:, -1:])[..., None], labels, 0)
        chosen[regions.index("pants"), dresses] = samples(hems, people.area("upper_clothes")[None, dresses], [top])[0]
        present[regions.index("pants"), dresses] = True
    return chosen, present


def _share(colour: Colour, vectors: np.ndarray) -> np.ndarray:
    table = fit_table(colour.name, colour.shade, colour.rgb)
    total = np.zeros(len(vectors), np.float32)
    for codes, shares in zip(vectors.T[:_COLOURS], vectors.T[_COLOURS:], strict=True):
        total += table.take(codes, mode="clip") * shares
    return np.asarray(total / np.float32(_WHOLE))


def _wears_dress(people: People) -> np.ndarray:
    """No pants to speak of, though the picture reaches the legs."""
    below = people.area("legs") + people.area("shoes")
    return np.asarray((people.area("pants") < 0.1 * people.area("upper_clothes")) & (below >= 40))
