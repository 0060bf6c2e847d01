"""Remembers who was forgotten, so that indexing does not bring them back. It holds digests, boxes and times only."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reid_sdk._support.digests import digest
from reid_sdk.core.boxes import hold_one_person
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.writing.survey import File


class Part(NamedTuple):
    """One forgotten person in a photo, or one track in a video. With no shots, it is everyone in that stretch."""

    start: float | None
    end: float | None
    shots: Sequence[tuple[float | None, Sequence[int]]]
    """The time and box of each crop."""
    rotate: int = 0


def parts_in(people: Sequence[Row], rotate: int) -> list[Part]:
    tracks: dict[object, list[Row]] = {}
    for person in people:
        tracks.setdefault(person["track"] or person["id"], []).append(person)
    return [
        Part(rows[0]["start"], rows[0]["end"], [(row["time"], row["box"]) for row in rows], rotate)
        for rows in tracks.values()
    ]


def _file_key(content: str | None) -> str:
    return digest(f"file {content}".encode())


def _place_key(path: str, stamp: str) -> str:
    """Lets a forgotten file be known without reading it."""
    return digest(os.fsencode(f"place {path} {stamp.partition(' ')[0]}"))


def _crop_key(thumbnail: bytes) -> str:
    """Knows a picture even after its metadata was edited."""
    return digest(b"crop " + thumbnail)


def _parts_keys(source: Source) -> list[str]:
    return [digest(f"parts {mark}".encode()) for mark in (source.opening, source.content) if mark]


def bury(ledger: Ledger, source: Source, people: Sequence[Row]) -> None:
    """Record that these people of a source were forgotten. Arrays and descriptors never come back by themselves."""
    if not source.path or not source.content:
        return
    ledger.write("forgotten", {_crop_key(person["thumbnail"]): True for person in people})
    if len(people) == source.people:
        bury_file(ledger, source)
        parts = [Part(0, max(person["end"] for person in people), [])] if source.is_video and people else []
    else:
        parts = parts_in(people, source.reading.rotate)
    if parts:
        key = _parts_keys(source)[0]
        ledger.write("forgotten", {key: [*ledger.read("forgotten", [key]).get(key, []), *parts]})


def bury_file(ledger: Ledger, source: Source) -> None:
    key = _file_key(source.content)
    ledger.write("forgotten", {key: True, _place_key(str(source.path), source.stamp or ""): key})


def dig_up(ledger: Ledger, sources: Iterable[Source], people: pa.Table) -> None:
    """The user has asked for these again."""
    keys = [key for source in sources for key in (_file_key(source.content), *_parts_keys(source))]
    ledger.delete("forgotten", [*keys, *map(_crop_key, people["thumbnail"].to_pylist())])


class Tombstones:
    """With `ignored`, nobody counts as forgotten."""

    def __init__(self, store: Store, ignored: bool = False) -> None:
        self._store = store
        with store.ledger() as ledger:
            self.exist = not ignored and ledger.has_any("forgotten")

    def _read(self, keys: Iterable[str]) -> dict[str, Any]:
        if not self.exist:
            return {}
        with self._store.ledger() as ledger:
            return ledger.read("forgotten", list(keys))

    def forgotten_places(self, found: Mapping[str, File]) -> set[str]:
        """The paths at which a forgotten file lies unchanged."""
        paths = {_place_key(path, file.stamp): path for path, file in found.items()} if self.exist else {}
        places = self._read(paths)
        still = self._read(places.values())
        return {paths[place] for place, file in places.items() if file in still}

    def forgotten_files(self, sources: Sequence[Source]) -> set[str]:
        """The keys of the sources whose content was forgotten whole."""
        found = self._read(_file_key(source.content) for source in sources)
        return {source.source for source in sources if found and source.path and _file_key(source.content) in found}

    def parts_of(self, source: Source) -> list[Part]:
        return [Part(*part) for parts in self._read(_parts_keys(source)).values() for part in parts]

    def has_parts(self, sources: Sequence[Source]) -> set[str]:
        found = self._read(key for source in sources for key in _parts_keys(source))
        return {source.source for source in sources if found and not found.keys().isdisjoint(_parts_keys(source))}

    def covers(self, people: pa.Table, photos: Sequence[Source], kept: set[str]) -> list[bool]:
        """Which rows show someone forgotten. `kept` are sources that the gallery held, unchanged, all along."""
        rows = people.select(["source", "path", "box", "thumbnail"]).to_pylist()
        crops, with_parts = self._read(_crop_key(row["thumbnail"]) for row in rows), self.has_parts(photos)
        boxes = {
            source.source: [box for part in self.parts_of(source) for _, box in part.shots]
            for source in photos
            if source.source in with_parts
        }
        return [
            (bool(row["path"]) and row["source"] not in kept and _crop_key(row["thumbnail"]) in crops)
            or any(
                row["box"] and hold_one_person(np.array(row["box"]), np.array(box))
                for box in boxes.get(row["source"], ())
            )
            for row in rows
        ]
