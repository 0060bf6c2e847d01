"""A sighting is one track of a video, or one person in a photo. Two that were in view at once are two people."""

import numpy as np
import pyarrow as pa

from reid_sdk.media.crops import SAME_PERSON_OVERLAP, overlap

COLUMNS = ("source", "content", "box", "start", "end")


class Sightings:
    """`of_row` numbers each row's sighting, in the order of storing. `rows` holds the first row of each."""

    def __init__(self, people: pa.Table, tracks: np.ndarray | None) -> None:
        self.of_row = np.arange(len(people)) if tracks is None else numbered(tracks)
        self.rows = np.unique(self.of_row, return_index=True)[1]
        firsts = people.take(self.rows)
        self._sources, self._contents = _codes(firsts["source"]), _codes(firsts["content"])
        self._starts, self._ends = (firsts[name].fill_null(0).to_numpy() for name in ("start", "end"))
        boxes = firsts["box"].combine_chunks()
        has_box = np.asarray(boxes.is_valid())
        self._boxes = np.zeros((len(firsts), 4), np.float32)
        self._boxes[has_box] = boxes.flatten().to_numpy().reshape(-1, 4)
        self._is_part_of_photo = has_box & np.asarray(firsts["start"].is_null()) & (self._contents >= 0)

    def __len__(self) -> int:
        return len(self.rows)

    def at_once(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(some, others): which pairs of distinct sightings share a frame."""
        column = some[:, None]
        found = self._sources[column] == self._sources[others]
        found &= (self._starts[column] <= self._ends[others]) & (self._ends[column] >= self._starts[others])
        # A photo may be stored twice, as a copy or with other boxes.
        copies = (self._contents[column] == self._contents[others]) & self._is_part_of_photo[column]
        first, second = np.nonzero(copies & self._is_part_of_photo[others])
        found[first, second] |= overlap(self._boxes[some[first]], self._boxes[others[second]]) <= SAME_PERSON_OVERLAP
        return np.asarray(found & (column != others))


def numbered(labels: np.ndarray) -> np.ndarray:
    """The labels as numbers from 0, in the order in which each first appears."""
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[places])


def _codes(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(column.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy())
