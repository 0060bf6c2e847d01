"""What a gallery holds, what it covers, and what it passed over."""

from collections import Counter
from datetime import datetime
from typing import Any

import numpy as np

from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.scoring.calibration import NO_CAMERA


def summarise(snapshot: Snapshot) -> dict[str, Any]:
    registry, folder = snapshot.registry, snapshot.store.folder
    channels = dict.fromkeys(registry.unavailable, "missing plugin")
    for key in registry.keys:
        if channels.get(key.channel, "current") == "current":
            channels[key.channel] = "current" if snapshot.has(key) else "needs refresh"
    logged = [_described(snapshot, source) for source in snapshot.logged]
    return {
        "path": str(folder),
        "people": snapshot.size,
        "files": len(snapshot.people["path"].drop_null().unique()),
        "tracks": 0 if snapshot.tracks is None else len(np.unique(snapshot.tracks[snapshot.tracks >= 0])),
        "cameras": {camera: count for camera, count in sorted(Counter(snapshot.cameras).items()) if camera},
        "format": snapshot.store.manifest().format,
        "profile": registry.profile.name,
        "parser": registry.parser.name,
        "channels": channels,
        "bytes": sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()),
        "coverage": _coverage(snapshot),
        "sources": [source for source in logged if "reason" not in source or source["people"]],
        "skipped": [{"path": source["path"], "reason": source["reason"]} for source in logged if "reason" in source],
    }


def _span(snapshot: Snapshot, source: Source) -> list[datetime]:
    times = (snapshot.timeline.time_at(source.began, source.camera, at) for at in (0, source.log.duration))
    return [time for time in times if time and source.stamp]


def _described(snapshot: Snapshot, source: Source) -> dict[str, Any]:
    span = dict(zip(("from", "to"), map(datetime.isoformat, _span(snapshot, source)), strict=False))
    fields = {
        "camera": source.camera,
        **span,
        "when_from": source.began_from,
        "seconds": source.log.duration,
        "unfinished": source.log.resume_at is not None,
        "notes": list(source.log.notes),
        "reason": source.log.problem,
    }
    return {"path": source.path, "people": source.people} | {name: value for name, value in fields.items() if value}


def _coverage(snapshot: Snapshot) -> list[dict[str, Any]]:
    """For each camera, its sightings, and the first and last time at which it recorded anything."""
    timeline, entries = snapshot.timeline, []
    times: dict[str, list[datetime]] = {camera: [] for camera in set(snapshot.cameras)}
    for source in snapshot.logged:
        if source.stamp:
            times.setdefault(source.camera or NO_CAMERA, []).extend(_span(snapshot, source))
    for camera, known in sorted(times.items()):
        own = snapshot.cameras == camera
        if len(timed := np.flatnonzero(own & ~np.isnan(timeline.spans[0]))):
            ends = timed[[timeline.spans[0, timed].argmin(), timeline.spans[1, timed].argmax()]]
            earliest, latest = snapshot.fields(ends)
            known += [earliest["first_seen"] or earliest["when"], latest["last_seen"] or latest["when"]]
        clock = timeline.clocks.get(camera)
        entries.append(
            {
                "camera": camera or None,
                "sightings": snapshot.count_sightings(own),
                "untimed": snapshot.count_sightings(own & np.isnan(timeline.spans[0])),
                "from": min(known, key=datetime.timestamp).isoformat() if known else None,
                "to": max(known, key=datetime.timestamp).isoformat() if known else None,
                "clock": clock and vars(clock),
            }
        )
    return entries
