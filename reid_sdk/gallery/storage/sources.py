"""A source is one file, array or descriptor that was added to a gallery, with all that the user said about it."""

import json
import os
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk.gallery.storage.rows import Row
from reid_sdk.media import files
from reid_sdk.media.recorded import Began

_PATHS = ("path", "route")
COLUMNS = (
    "source", "name", "path", "route", "volume", "stamp", "content", "opening", "reading", "camera", "metadata",
    "began", "began_from", "added",
)  # fmt: skip
_column_values = attrgetter(*COLUMNS)


@dataclass(frozen=True)
class Reading:
    """How people are taken from a source. Its people are replaced when this changes."""

    boxes: tuple[tuple[float, ...], ...] | None = None
    detect: bool | None = None
    detector: str | None = None
    """A digest of the detector's name and options, if it was asked for."""
    fps: float | None = None
    """Set for videos alone."""
    rotate: int = 0

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str | None) -> Reading:
        fields = json.loads(text or "{}")
        return Reading(**fields | {"boxes": fields.get("boxes") and tuple(map(tuple, fields["boxes"]))})

    def text(self) -> str | None:
        return None if self == _PLAIN else json.dumps(vars(self))


_PLAIN = Reading()


class Join(NamedTuple):
    """A track of this video carries on a track of the recorder's file before it."""

    track: int
    source: str
    earlier_track: int


@dataclass(frozen=True)
class Log:
    """How the last attempt to read a source went."""

    problem: str | None = None
    """Why it was skipped."""
    notes: tuple[str, ...] = ()
    """What was passed over within it, such as an unreadable stretch."""
    duration: float | None = None
    resume_at: float | None = None
    """The second to go on from, while a video is unfinished."""
    joins: tuple[Join, ...] = ()


_NO_LOG = Log()


@dataclass(slots=True)
class Source:
    source: str
    """A digest that names it for good, wherever its file moves. It is safe to put in a filter."""
    name: str | None = None
    """The id that the user gave."""
    path: str | None = None
    route: str | None = None
    """The path by which it was found, if that led through a linked folder."""
    volume: str | None = None
    """Shared by files that were seen in their folder together, so that one's presence proves another's absence."""
    stamp: str | None = None
    """Changes when the file does. None until it has been read."""
    content: str | None = None
    opening: str | None = None
    """A digest of a video's first bytes, which stays as the recording grows."""
    reading: Reading = _PLAIN
    camera: str | None = None
    metadata: str | None = None
    began: str | None = None
    """When the picture was taken or the recording began, in ISO 8601, with an offset if that is known."""
    began_from: str | None = None
    added: float = 0.0
    log: Log = _NO_LOG
    people: int = 0
    is_crop: bool = False
    """It is stored whole, as one person."""

    @property
    def is_video(self) -> bool:
        return self.reading.fps is not None

    @property
    def is_in_ledger(self) -> bool:
        """Rows describe their own source. The ledger keeps the sources that have no rows, and every log."""
        return not self.people or self.log != _NO_LOG

    def set_began(self, began: Began | None) -> None:
        if began:
            self.began, self.began_from = began.time.isoformat(), began.told_by

    def row(self) -> Row:
        row = dict(zip(COLUMNS, _column_values(self), strict=True))
        row.update(path=self.path and os.fsencode(self.path), route=self.route and os.fsencode(self.route))
        row.update(reading=self.reading.text())
        return row

    def record(self) -> dict[str, Any]:
        return self.row() | {"path": self.path, "route": self.route, "log": asdict(self.log)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Source:
        stored = record["log"]
        log = Log(
            **stored | {"notes": tuple(stored["notes"]), "joins": tuple(map(Join._make, stored.get("joins", ())))}
        )
        fields: dict[str, Any] = record | {"reading": Reading.parse(record["reading"]), "log": log}
        return cls(**fields)


class Sources:
    """Looks sources up. Only those found become Python objects, since there may be millions."""

    def __init__(self, people: pa.Table, records: dict[str, Any]) -> None:
        """`people` has `COLUMNS` and `box`; `records` are the ledger's."""
        logged = [Source.from_record(record) for record in records.values()]
        self._logs = {source.source: source.log for source in logged}
        people = people.append_column("is_crop", pc.is_null(people["box"])).select([*COLUMNS, "is_crop"])
        others = pa.Table.from_pylist([source.row() for source in logged], people.schema)
        self._table = pa.concat_tables([people, others.filter(~pc.field("source").isin(people["source"].unique()))])

    def _where(self, condition: pc.Expression) -> list[Source]:
        found: dict[str, Source] = {}
        for row in self._table.filter(condition).to_pylist():
            is_crop = row.pop("is_crop")
            if (key := row["source"]) not in found:
                row |= {name: row[name] and os.fsdecode(row[name]) for name in _PATHS}
                row |= {"reading": Reading.parse(row["reading"]), "log": self._logs.get(key, _NO_LOG)}
                found[key] = Source(**row, is_crop=bool(is_crop))
            found[key].people += is_crop is not None
        return list(found.values())

    def with_keys(self, keys: Iterable[str]) -> list[Source]:
        return self._where(pc.field("source").isin(pa.array(keys, pa.string())))

    def at(self, paths: Iterable[str]) -> list[Source]:
        return self._where(pc.field("path").isin(pa.array(map(os.fsencode, paths), pa.binary())))

    def under(self, roots: Collection[str], besides: Iterable[str] = ()) -> list[Source]:
        """Those whose path or route is one of the roots or lies beneath one, unless the path is among `besides`."""
        if not roots:
            return []
        start = os.fsencode(os.path.commonpath(list(roots)))
        near = pc.starts_with(pc.field("path"), start) | pc.starts_with(pc.field("route"), start)
        passed = pc.field("path").isin(pa.array(map(os.fsencode, besides), pa.binary()))
        return [
            source
            for source in self._where(near & ~passed)
            if any(path and files.is_under_any(path, roots) for path in (source.path, source.route))
        ]

    def of_sizes(self, sizes: Iterable[str]) -> list[Source]:
        size = pc.list_element(pc.split_pattern(pc.field("stamp"), ":"), 0)
        return self._where(size.isin(pa.array(sizes, pa.string())) & pc.field("path").is_valid())

    def volumes(self) -> list[tuple[bytes, str]]:
        """The path and volume of each file that has been read, in the order of the paths."""
        read = self._table.filter(pc.field("path").is_valid() & pc.field("stamp").is_valid())
        ordered = read.select(["path", "volume"]).sort_by("path")
        return list(zip(ordered["path"].to_pylist(), ordered["volume"].fill_null("").to_pylist(), strict=True))
