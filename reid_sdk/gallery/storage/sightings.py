"""A sighting is one track of a video, or one person in a photo. Two that were in view at once are two people."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from reid_sdk.core.boxes import hold_one_person

COLUMNS = ("source", "content", "box", "start", "end")


class Sightings:
    """`of_row` numbers each row's sighting, in the order of storing. `rows` holds the first row of each."""

    def __init__(self, people: pa.Table, tracks: np.ndarray | None) -> None:
        self.of_row = np.arange(len(people)) if tracks is None else numbered(tracks)
        self.rows = np.unique(self.of_row, return_index=True)[1]
        firsts = people.take(self.rows)
        self._contents = _codes(firsts["content"])
        self._sources = _codes(people["source"])
        self._starts, self._ends = (people[name].fill_null(0).to_numpy() for name in ("start", "end"))
        # A sighting that goes on in a recorder's next file meets other people there.
        self._met_later: dict[int, set[int]] = defaultdict(set)
        for row in np.flatnonzero(self._sources != self._sources[self.rows][self.of_row]):
            own, beside = int(self.of_row[row]), np.flatnonzero(self._sources == self._sources[row])
            for other in self.of_row[beside[self._overlap(row, beside)]].tolist():
                self._met_later[own].add(other)
                self._met_later[other].add(own)
        boxes = firsts["box"].combine_chunks()
        has_box = np.asarray(boxes.is_valid())
        self._boxes = np.zeros((len(firsts), 4), np.float32)
        self._boxes[has_box] = boxes.flatten().to_numpy().reshape(-1, 4)
        self._is_part_of_photo = has_box & np.asarray(firsts["start"].is_null()) & (self._contents >= 0)

    def __len__(self) -> int:
        return len(self.rows)

    def _overlap(self, rows: np.ndarray | np.integer, others: np.ndarray) -> np.ndarray:
        """Whether rows are in one file at one time."""
        is_same_file = self._sources[rows] == self._sources[others]
        return np.asarray(
            is_same_file & (self._starts[rows] <= self._ends[others]) & (self._ends[rows] >= self._starts[others])
        )

    def at_once(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(some, others): which pairs of distinct sightings share a frame."""
        column = some[:, None]
        found = self._overlap(self.rows[column], self.rows[others])
        for place in np.flatnonzero(np.isin(some, list(self._met_later))):
            found[place] |= np.isin(others, list(self._met_later[int(some[place])]))
        # A photo may be stored twice, as a copy or with other boxes.
        copies = (self._contents[column] == self._contents[others]) & self._is_part_of_photo[column]
        first, second = np.nonzero(copies & self._is_part_of_photo[others])
        found[first, second] |= ~hold_one_person(self._boxes[some[first]], self._boxes[others[second]])
        return np.asarray(found & (column != others))


def numbered(labels: np.ndarray) -> np.ndarray:
    """The labels as numbers from 0, in the order in which each first appears."""
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[places])


def _codes(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(column.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy())
