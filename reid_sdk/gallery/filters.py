"""Narrows a search by camera, metadata and time. A filter that nobody could pass is a mistake, and is named."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk.errors import QueryError, suggestion
from reid_sdk.gallery import moments
from reid_sdk.gallery.storage.snapshot import Snapshot

Moment = float | str | date
"""Seconds into a video, a date and time, or either as text."""
_LISTED = 20


@dataclass(frozen=True)
class Filters:
    cameras: Sequence[str] = ()
    where: Mapping[str, Any] = field(default_factory=dict)
    after: Moment | None = None
    before: Moment | None = None

    def __bool__(self) -> bool:
        return bool(self.cameras or self.where) or self.after is not None or self.before is not None


@dataclass
class Selection:
    """`allowed` says which rows pass, and is None if all do."""

    allowed: np.ndarray | None = None
    untimed: int = 0
    notes: list[str] = field(default_factory=list)


def select(snapshot: Snapshot, filters: Filters) -> Selection:
    if not filters or not snapshot.size:
        return Selection()
    allowed = np.ones(snapshot.size, bool)
    if filters.cameras:
        allowed &= _from_cameras(snapshot, filters.cameras)
    if filters.where:
        allowed &= _with_metadata(snapshot, filters.where)
    return (
        Selection(allowed) if filters.after is None and filters.before is None else _in_time(snapshot, filters, allowed)
    )


def check_known(kind: str, asked: Iterable[str], known: Iterable[str], remedy: str) -> None:
    choices = sorted(known)
    for name in asked:
        if name not in choices:
            listed = ", ".join(choices[:_LISTED]) + (", ..." if len(choices) > _LISTED else "")
            rest = f"{suggestion(name, choices)} The choices are: {listed}." if choices else f" It has none; {remedy}."
            raise QueryError(f"The gallery has no {kind} '{name}'.{rest}")


def check_cameras(snapshot: Snapshot, cameras: Sequence[str]) -> None:
    known = set(snapshot.people["camera"].drop_null().unique().to_pylist())
    if not known.issuperset(cameras):  # a camera may have recorded, and seen nobody
        known |= {source.camera for source in snapshot.logged if source.camera}
    check_known("camera", cameras, known, "give --camera or --camera-pattern when indexing")


def _from_cameras(snapshot: Snapshot, cameras: Sequence[str]) -> np.ndarray:
    check_cameras(snapshot, cameras)
    return np.asarray(pc.is_in(snapshot.people["camera"], pa.array(cameras, pa.string())))


def _with_metadata(snapshot: Snapshot, where: Mapping[str, Any]) -> np.ndarray:
    places, distinct = snapshot.metadata
    check_known("metadata key", where, set().union(*distinct), "metadata is given to Gallery.add")
    passes = [all(_fits(metadata, name, wanted) for name, wanted in where.items()) for metadata in distinct]
    return np.asarray(pa.array(passes, pa.bool_()).take(places).fill_null(False))


def _fits(metadata: dict[str, Any], name: str, wanted: Any) -> bool:
    """A list or set stands for any of its values."""
    if name not in metadata:
        return False
    return bool(metadata[name] == wanted or (isinstance(wanted, list | tuple | set) and metadata[name] in list(wanted)))


def _in_time(snapshot: Snapshot, filters: Filters, allowed: np.ndarray) -> Selection:
    """A sighting passes if any part of it lies between the two limits."""
    selection = Selection()
    after, before = _limits(snapshot, filters, selection.notes)
    if after is not None and before is not None and type(after) is type(before) and _number(after) > _number(before):
        raise QueryError(f"The search is for after {after} and before {before}, which is earlier. Swap the two.")
    passes, is_timed = np.ones(snapshot.size, bool), np.ones(snapshot.size, bool)
    for limit, is_after in ((after, True), (before, False)):
        if limit is not None:
            first, last = _spans(snapshot, limit)
            passes &= last >= _number(limit) if is_after else first <= _number(limit)
            is_timed &= ~np.isnan(first)
    selection.untimed = snapshot.count_sightings(allowed & ~is_timed)
    if selection.untimed:
        selection.notes.append(f"{selection.untimed:,} sightings were left out for having no time.")
    selection.allowed = allowed & passes
    dated = [limit for limit in (after, before) if isinstance(limit, datetime)]
    if dated and (note := snapshot.timeline.zone_note(*dated)):
        selection.notes.append(note)
    return selection


def _number(limit: float | datetime) -> float:
    return limit.timestamp() if isinstance(limit, datetime) else limit


def _spans(snapshot: Snapshot, limit: float | datetime) -> np.ndarray:
    if isinstance(limit, datetime):
        if not snapshot.timeline.starts:
            raise QueryError(
                "Nobody in the gallery has a date and time. Give one with --start when indexing, or search by seconds "
                "into a video, such as 90 or 1:30."
            )
        return snapshot.timeline.spans
    if snapshot.tracks is None:
        raise QueryError(f"{limit:g} seconds is a place in a video, but nobody in the gallery comes from one.")
    return np.stack([snapshot.people[column].to_numpy(zero_copy_only=False) for column in ("start", "end")])


def _limits(snapshot: Snapshot, filters: Filters, notes: list[str]) -> list[float | datetime | None]:
    given = [filters.after, filters.before]
    # "14:30" is minutes and seconds into a video, unless no video is that long.
    clocks = [one for one in given if isinstance(one, str) and ":" in one and moments.offset_in(one) is not None]
    as_clocks = False
    if clocks and snapshot.timeline.starts:
        longest = max((source.log.duration or 0 for source in snapshot.logged), default=0)
        as_clocks = min(moments.offset_in(one) or 0 for one in clocks) > longest
        meaning = (
            "a time of day" if as_clocks else "a place in each video. For a time of day, add the date, or am or pm"
        )
        notes.append(f"'{clocks[0]}' was read as {meaning}.")
    return [None if one is None else _limit(snapshot, one, as_clocks and one in clocks) for one in given]


def _limit(snapshot: Snapshot, moment: Moment, is_time_of_day: bool) -> float | datetime:
    if isinstance(moment, date):
        return moment if isinstance(moment, datetime) else datetime.combine(moment, datetime.min.time())
    if not isinstance(moment, str):
        if math.isnan(seconds := float(moment)):
            raise QueryError("A time must be a number of seconds or a datetime, not NaN.")
        return seconds
    if not is_time_of_day and (offset := moments.offset_in(moment)) is not None:
        return offset
    if not snapshot.timeline.starts:
        return moments.moment_in(moment, (date.today(), date.today()))
    spans = snapshot.timeline.spans
    return moments.moment_in(moment, (date.fromtimestamp(np.nanmin(spans)), date.fromtimestamp(np.nanmax(spans))))
