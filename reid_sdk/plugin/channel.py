"""The channel contract: how one property of a region is measured and compared."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import DTypeLike

from reid_sdk.core.attributes import Attribute, Word
from reid_sdk.core.labels import REGIONS
from reid_sdk.core.regions import People, Region
from reid_sdk.core.vectors import Vectors, unit
from reid_sdk.plugin.component import Component


class Channel(Component):
    """Subclass it, set `name`, and write `extract` and `similarity`. The rest is optional.

    Methods are called from several threads at once, and must not change the channel.
    """

    kind = "channel"
    weight: float = 0.1
    regions: Collection[str] = REGIONS
    dtype: DTypeLike = np.float32
    """Vectors are stored as this type."""
    words: Sequence[Word] = ()

    def extract(self, region: Region) -> np.ndarray | None:
        """A vector of fixed length, or None to abstain."""
        if type(self).extract_batch is Channel.extract_batch:
            raise NotImplementedError("it has neither extract nor extract_batch")
        alone = People(region.image[None], region.people.labels[region.index][None])
        vectors = self.extract_batch(alone, [region.name])[region.name]
        return vectors.values[0] if vectors.present[0] else None

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        """Vectors for each region of a whole batch. Write this instead of `extract`, or beside it, for speed."""
        return {
            name: Vectors.stack(
                [
                    self.extract(people.region(index, name)) if found else None
                    for index, found in enumerate(people.has(name))
                ],
                self.dtype,
            )
            for name in regions
        }

    def similarity(self, query: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(d,) against (n, d): n values in [0, 1]."""
        if type(self).similarity_matrix is Channel.similarity_matrix:
            raise NotImplementedError("it has neither similarity nor similarity_matrix")
        return self.similarity_matrix(self.prepare(query[None]), self.prepare(gallery))[0]

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        """Stored rows as `similarity_matrix` and `match` want them. Runs once, when a gallery is loaded."""
        return vectors

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Prepared (q, d) against (n, d): (q, n). Write this instead of `similarity` for speed."""
        return np.stack([self.similarity(query, gallery) for query in queries])

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        """The vector that a described region would have, or None if this channel has no say in it."""
        if isinstance(attribute, Word) and any(attribute is word for word in self.words):
            return np.asarray(attribute.vector, self.dtype)
        return None

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        """How well each prepared row fits an attribute that `synthesise` answers, in [0, 1]."""
        vector = np.asarray(self.synthesise(attribute, region), self.dtype)
        return self.similarity_matrix(self.prepare(vector[None]), gallery)[0]

    def describe(self, vector: np.ndarray, region: str) -> str | None:
        """A stored vector in words. Explanations show it, and `describe` uses it if queries understand it."""
        return None


class EmbeddingChannel(Channel):
    """Write `extract` only. Vectors are compared by cosine, and calibrated to each gallery's cameras."""

    calibrated_size: int | Mapping[str, int] = 64
    """Dimensions kept in memory once a large gallery is calibrated: for every region, or for each."""

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors)

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """((1 + cosine) / 2) squared, so that unrelated vectors score a quarter."""
        scores = queries @ gallery.T
        scores *= 0.5
        scores += 0.5
        return np.minimum(np.square(scores, out=scores), 1, out=scores)


class HistogramChannel(EmbeddingChannel):
    """An embedding whose vectors are counts. They are compared by their square roots."""

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return unit(np.sqrt(vectors, dtype=np.float32))
