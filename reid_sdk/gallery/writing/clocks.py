"""Correcting a camera's clock, with no need to index again."""

from dataclasses import asdict, replace
from datetime import timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from reid_sdk.errors import ReidError, suggestion
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.timeline import Clock

_LARGEST_SHIFT = timedelta(days=100 * 365)


def set_clock(snapshot: Snapshot, camera: str, shift: timedelta | None, zone: str | None) -> None:
    clock = snapshot.timeline.clocks.get(camera, Clock())
    if shift is not None:
        if abs(shift) > _LARGEST_SHIFT:
            raise ReidError(f"A clock can be shifted by at most 100 years, not {shift.days:,} days.")
        clock = replace(clock, shift=shift.total_seconds())
    if zone is not None:
        clock = replace(clock, zone=zone and _checked(zone))
    with snapshot.store.transaction() as transaction:
        transaction.ledger.write("clocks", {camera: asdict(clock)})


def _checked(zone: str) -> str:
    try:
        return ZoneInfo(zone).key
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        hint = suggestion(zone, available_timezones()) or " Use a name such as Europe/London or UTC."
        raise ReidError(f"There is no time zone '{zone}'.{hint}") from error
