"""The wall-clock time of each sighting: when its source began, its place in the source, and its camera's correction."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk.scoring.calibration import NO_CAMERA


@dataclass(frozen=True)
class Clock:
    """`shift` seconds are added to a camera's times. `zone` is that of the times which state none, and shows all."""

    shift: float = 0.0
    zone: str | None = None

    def time_at(self, began: str, seconds: float) -> datetime:
        start, elapsed = datetime.fromisoformat(began), timedelta(seconds=self.shift + seconds)
        if not self.zone:
            return start + elapsed
        zone = ZoneInfo(self.zone)
        # By way of UTC, since a recording runs straight on when the clocks change.
        return (start.replace(tzinfo=start.tzinfo or zone).astimezone(UTC) + elapsed).astimezone(zone)


class Timeline:
    def __init__(self, people: pa.RecordBatch, clocks: Mapping[str, Any]) -> None:
        self._people, self.clocks = people, {camera: Clock(**record) for camera, record in clocks.items()}

    def time_at(self, began: str | None, camera: str | None, seconds: float | None) -> datetime | None:
        return self.clocks.get(camera or NO_CAMERA, Clock()).time_at(began, seconds or 0) if began else None

    def time_of(self, row: int, column: str) -> datetime | None:
        """The wall-clock time of a row's `start` or `end`."""
        return self.time_at(*(self._people[name][row].as_py() for name in ("began", "camera", column)))

    @cached_property
    def _starts(self) -> tuple[list[datetime], pa.Array]:
        """When each source began, and each row's place in that list."""
        pairs = pc.binary_join_element_wise(self._people["began"], self._people["camera"].fill_null(NO_CAMERA), " ")
        encoded = pairs.dictionary_encode()
        distinct = (pair.split(" ", 1) for pair in encoded.dictionary.to_pylist())
        starts = [self.time_at(began, camera, 0) for began, camera in distinct]
        return [start for start in starts if start], encoded.indices

    @property
    def starts(self) -> list[datetime]:
        return self._starts[0]

    @cached_property
    def spans(self) -> np.ndarray:
        """(2, people) POSIX times at which each was first and last seen, or NaN.

        A time with no zone is taken in this machine's, which matters only beside one that has a zone.
        """
        starts, places = self._starts
        began = pa.array([start.timestamp() for start in starts], pa.float64()).take(places)
        offsets = [self._people[column].fill_null(0).to_numpy() for column in ("start", "end")]
        return np.asarray(began.to_numpy(zero_copy_only=False) + np.stack(offsets))

    def zone_note(self, *others: datetime) -> str | None:
        """What must be said if times with and without a zone are compared."""
        if len({time.tzinfo is None for time in (*self.starts, *others)}) < 2:
            return None
        zone = datetime.now().astimezone().tzname()
        return (
            f"Some of these times state no time zone, and were taken to be in this machine's ({zone}). Write a time "
            "with its offset, as in 2026-03-01T14:00+01:00, and set a camera's zone with: reid-sdk clock --timezone"
        )
