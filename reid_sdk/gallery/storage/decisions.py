"""What users said of pairs of sightings, and all that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict

from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.sightings import Sightings

ANCHOR_COLUMNS = ("id", "source", "content", "opening", "stamp", "path", "digest", "time", "box")


class Decision(BaseModel):
    """A user's word that the sightings with these two ids show the same person, or do not."""

    model_config = ConfigDict(frozen=True)

    first: str
    second: str
    same: bool


class Shot(NamedTuple):
    time: float | None
    box: tuple[int, int, int, int] | None


def marks_of(person: Row) -> list[str]:
    """Digests of a source's content and of one crop. A recording that has grown keeps one; other content keeps none."""
    marks = [person["content"], person["opening" if person["path"] else "stamp"], str(person["digest"])]
    return [mark for mark in marks if mark]


class Anchor(BaseModel):
    """Where a person was seen. An id alone will not do, since ids change when a source is read in another way.

    The people that it is compared with are rows with `ANCHOR_COLUMNS`.
    """

    id: str
    source: str
    marks: list[str]
    shot: Shot
    track: list[Shot]
    rotate: int
    was_alone: bool
    """The source had no other row."""

    def has_source_of(self, person: Row) -> bool:
        return self.source == person["source"] and not set(self.marks).isdisjoint(marks_of(person))

    def is_at(self, person: Row) -> bool:
        return self.has_source_of(person) and self.shot == (person["time"], person["box"] and tuple(person["box"]))


class Record(BaseModel):
    """A decision as the ledger keeps it. Its key is a number that rises with each one."""

    first: Anchor
    second: Anchor
    same: bool

    @property
    def anchors(self) -> tuple[Anchor, Anchor]:
        return self.first, self.second


def records_in(stored: Mapping[str, Any]) -> dict[str, Record]:
    """The oldest first."""
    return {key: Record.model_validate(stored[key]) for key in sorted(stored, key=int)}


class Pair(NamedTuple):
    """A decision between two rows."""

    first: int
    second: int
    same: bool


def rows_at(records: Mapping[str, Record], people: pa.Table) -> dict[str, list[int | None]]:
    """The row of each of a record's two people, where that is still stored as it was."""
    ids = [anchor.id for record in records.values() for anchor in record.anchors]
    rows = np.flatnonzero(pc.is_in(people["id"], pa.array(ids, pa.string()))).tolist()
    found = people.take(pa.array(rows, pa.int64())).to_pylist()
    stored = {person["id"]: (row, person) for row, person in zip(rows, found, strict=True)}

    def row_at(anchor: Anchor) -> int | None:
        return stored[anchor.id][0] if anchor.id in stored and anchor.is_at(stored[anchor.id][1]) else None

    return {key: list(map(row_at, record.anchors)) for key, record in records.items()}


def located(records: Mapping[str, Record], people: pa.Table) -> dict[str, Pair]:
    """The records whose people are both stored."""
    return {
        key: Pair(first, second, records[key].same)
        for key, (first, second) in rows_at(records, people).items()
        if first is not None and second is not None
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
