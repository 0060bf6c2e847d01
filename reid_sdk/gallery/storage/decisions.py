"""What users said of pairs of sightings, and all that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict

from reid_sdk.gallery.storage.sightings import Sightings

ANCHOR_COLUMNS = ("id", "source", "content", "opening", "stamp", "path", "digest", "time", "box", "reading")


class Decision(BaseModel):
    """A user's word that the sightings with these two ids show the same person, or do not."""

    model_config = ConfigDict(frozen=True)

    first: str
    second: str
    same: bool


class Anchor(BaseModel):
    """Where a person was seen. An id alone will not do, since ids change when a source is read in another way."""

    id: str
    source: str
    marks: list[str]
    """Digests of the source's content and of the crop. A recording that has grown keeps one of them."""
    time: float | None
    box: tuple[int, int, int, int] | None
    reading: str | None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Anchor:
        """From a row with `ANCHOR_COLUMNS`."""
        marks = [row["content"], row["opening"] if row["path"] else row["stamp"], str(row["digest"])]
        return cls(marks=list(filter(None, marks)), **{name: row[name] for name in cls.model_fields if name in row})

    def shares_content_with(self, other: Anchor) -> bool:
        return self.source == other.source and not set(self.marks).isdisjoint(other.marks)

    def is_at(self, other: Anchor) -> bool:
        return self.shares_content_with(other) and (self.id, self.time, self.box) == (other.id, other.time, other.box)


class Record(BaseModel):
    """A decision as the ledger keeps it. Its key is a number that rises with each one."""

    first: Anchor
    second: Anchor
    same: bool


def records_in(stored: Mapping[str, Any]) -> dict[str, Record]:
    """The oldest first."""
    return {key: Record.model_validate(stored[key]) for key in sorted(stored, key=int)}


class Pair(NamedTuple):
    """A decision between two rows."""

    first: int
    second: int
    same: bool


def located(records: Mapping[str, Record], people: pa.Table) -> dict[str, Pair]:
    """The records whose people are both stored. `people` has `ANCHOR_COLUMNS`."""
    ids = [anchor.id for record in records.values() for anchor in (record.first, record.second)]
    rows = np.flatnonzero(pc.is_in(people["id"], pa.array(ids, pa.string())))
    stored = {one["id"]: (row, Anchor.of(one)) for row, one in zip(rows, people.take(rows).to_pylist(), strict=True)}
    return {
        key: Pair(int(stored[record.first.id][0]), int(stored[record.second.id][0]), record.same)
        for key, record in records.items()
        if all(anchor.id in stored and anchor.is_at(stored[anchor.id][1]) for anchor in (record.first, record.second))
    }


@dataclass
class Certainties:
    """Which sightings must be one person, and which cannot be."""

    sightings: Sightings
    pairs: Sequence[Pair]

    def __post_init__(self) -> None:
        from scipy import sparse

        ends = self.sightings.of_row[np.array([pair[:2] for pair in self.pairs], int).reshape(-1, 2)]
        is_same, size = np.array([pair.same for pair in self.pairs], bool), len(self.sightings)
        links = sparse.coo_array((np.ones(np.count_nonzero(is_same)), ends[is_same].T), (size, size))
        self.person: np.ndarray = sparse.csgraph.connected_components(links, directed=False)[1]
        """Per sighting, a number shared by those that were said to be the same, directly or by way of others."""
        self._different = self.person[ends[~is_same]]

    def same_as(self, sighting: int) -> np.ndarray:
        """With the sighting itself."""
        return np.flatnonzero(self.person == self.person[sighting])

    def said_to_differ(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(some, others)."""
        found = np.zeros((len(some), len(others)), bool)
        pairs = np.concatenate([self._different, self._different[:, ::-1]])
        for first, second in pairs[np.isin(pairs[:, 0], self.person[some])]:
            found[self.person[some] == first] |= self.person[others] == second
        return found

    def apart(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(some, others): which pairs were in view at once, or were said to differ."""
        return np.asarray(self.sightings.at_once(some, others) | self.said_to_differ(some, others))
