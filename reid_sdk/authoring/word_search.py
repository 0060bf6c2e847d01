"""Proves a channel's words through a real, calibrated gallery."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from reid_sdk.core.attributes import Word
from reid_sdk.core.labels import BODY
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Key
from reid_sdk.extraction.descriptor import Descriptor, to_descriptors
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.gallery.query import Query
from reid_sdk.media.crops import Crop
from reid_sdk.plugin.channel import Channel
from reid_sdk.profiles.registry import Registry
from reid_sdk.text.syntax import region_name

_TOLERANCE = 2e-3


def lost_words(registry: Registry, channel: Channel, people: People) -> list[str]:
    """For each word, one more person is stored whose vector is the word's. These are the queries that miss them."""
    crops = [Crop(pixels) for pixels in people.pixels]
    crowd = to_descriptors(registry, crops, people)
    planted = dict(_planted(registry, channel, crowd[0]))
    if not planted:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        gallery = Gallery.create(Path(scratch) / "gallery", registry.profile, plugins=registry.plugins)
        everyone = [*planted.values(), *crowd]
        gallery.add(everyone, camera=[str(number % 3) for number in range(len(everyone))])
        scores = gallery.score_matrix([Query(text) for text in planted])
    return [text for row, text in enumerate(planted) if scores[row, row] < scores[row].max() - _TOLERANCE]


def _planted(registry: Registry, channel: Channel, model: Descriptor) -> Iterator[tuple[str, Descriptor]]:
    for word in channel.words:
        for region in registry.regions_of(channel.name):
            if word.region == region or (word.region is None and region != BODY):
                vector = np.asarray(channel.vector_for(word, region), channel.dtype).tobytes()
                columns = model.columns | {registry.column(Key(region, channel.name)): vector}
                yield _query(word, region), model.model_copy(update={"columns": columns})


def _query(word: Word, region: str) -> str:
    return word.name if word.region else f"{word.name} {region_name(region)}"
