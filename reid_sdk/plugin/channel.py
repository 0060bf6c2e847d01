"""The channel contract: how one property of a region is measured and compared."""

from collections.abc import Collection, Mapping, Sequence
from typing import final

import numpy as np
from numpy.typing import DTypeLike

from reid_sdk.core.attributes import Attribute, Word
from reid_sdk.core.labels import REGIONS
from reid_sdk.core.regions import People, Region
from reid_sdk.core.vectors import Vectors, unit
from reid_sdk.plugin.component import Component


class Channel(Component):
    """Subclass it, set `name`, and write `extract` and `similarity`. The rest is optional.

    The SDK calls `extract_batch`, `similarity_matrix` and `match`. Unless you write them, they are worked out from
    `extract`, `similarity` and `synthesise`. Methods run on several threads at once, and must not change the channel.
    """

    kind = "channel"
    weight: float = 0.1
    regions: Collection[str] = REGIONS
    dtype: DTypeLike = np.float32
    """Vectors are stored as this type."""
    words: Sequence[Word] = ()

    def extract(self, region: Region) -> np.ndarray | None:
        """A vector of fixed length, or None to abstain."""
        raise NotImplementedError("it has no extract method")

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        """Vectors for each region of a whole batch."""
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

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        """Stored rows in the form in which they are compared. Runs once, when a gallery is loaded."""
        return vectors

    def similarity(self, query: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(d,) against (n, d): n values in [0, 1]."""
        raise NotImplementedError("it has no similarity method")

    def similarity_matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Prepared (q, d) against (n, d): (q, n) values in [0, 1]."""
        return np.stack([self.similarity(query, gallery) for query in queries])

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        """The vector that a described region would have, or None if this channel has no say in it.

        The channel's own `words` are answered by their vectors, and need no code here.
        """
        return None

    @final
    def vector_for(self, attribute: Attribute, region: str) -> np.ndarray | None:
        """What `synthesise` gives, or else the vector of one of this channel's words."""
        vector = self.synthesise(attribute, region)
        if vector is None and isinstance(attribute, Word) and any(attribute is word for word in self.words):
            return np.asarray(attribute.vector, self.dtype)
        return vector

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        """How well each prepared row fits an attribute that this channel answers, in [0, 1].

        The rows are never calibrated, so they lie in the same space as the channel's words.
        """
        vector = np.asarray(self.vector_for(attribute, region), self.dtype)
        return self.similarity_matrix(self.prepare(vector[None]), gallery)[0]

    def describe(self, vector: np.ndarray, region: str) -> str | None:
        """A stored vector in words. Explanations show it, and `describe` uses it if queries understand it."""
        return None


class EmbeddingChannel(Channel):
    """Write `extract` only. Vectors are compared by cosine, and calibrated to each gallery's cameras."""

    calibrated_size: int | Mapping[str, int] = 64
    """Dimensions kept in memory once a gallery of some hundreds is calibrated: for every region, or for each."""

    def prepare(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors)

    @final
    def similarity(self, query: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return self.similarity_matrix(self.prepare(query[None]), self.prepare(gallery))[0]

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
