"""One version of a gallery, as searches see it. Columns are read when first needed, then kept."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk._support.parallel import thread_dict
from reid_sdk.core.vectors import Features, Key, Vectors, joined
from reid_sdk.errors import GalleryError, UnknownPersonError
from reid_sdk.gallery.storage import (
    decisions,
    derived,
    manifest,
    rows,
    sightings,
    sources,
    stored_calibration,
    stored_look_alikes,
    stored_vectors,
)
from reid_sdk.gallery.storage.ledger import Table
from reid_sdk.gallery.storage.sources import Source, Sources
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.storage.stored_vectors import StoredVectors
from reid_sdk.gallery.storage.timeline import Timeline
from reid_sdk.gallery.storage.tracks import COLUMNS as TRACK_COLUMNS
from reid_sdk.gallery.storage.tracks import Tracks
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA, UNCALIBRATED, Calibration, sample_rows
from reid_sdk.scoring.candidates import CalibratedReader, Candidates, fit_calibration
from reid_sdk.scoring.embedding import embedding_keys
from reid_sdk.scoring.look_alikes import LEAST_PEOPLE, LookAlikes
from reid_sdk.scoring.ranking import in_words

_SHOWN = (
    "id", "path", "camera", "box", "frame", "time", "track", "start", "end", "metadata",
    "began", "began_from", "grey",
)  # fmt: skip
_SCAN: dict[str, Any] = {"batch_size": 4096, "batch_readahead": 2, "fragment_readahead": 2, "io_buffer_size": 2**25}


class Snapshot:
    def __init__(self, store: Store, registry: Registry, threads: int = 1) -> None:
        self.store, self.registry, self.threads = store, registry, threads
        with store.reading():
            self._written = self._side_file_times()
        self.dataset, self._state = store.committed()
        self.size: int = self.dataset.count_rows()
        self._columns = set(self.dataset.schema.names)
        self._results: dict[object, Any] = {}
        self._lock = threading.RLock()

    def once[Result](self, work: Callable[[Snapshot], Result]) -> Result:
        """The result of costly work on this version. Other threads that want it wait for the first."""
        with self._lock:
            if work not in self._results:
                self._results[work] = work(self)
            return self._results[work]

    def is_current(self) -> bool:
        with self.store.reading():
            return self.store.state() == self._state and self._written == self._side_file_times()

    def _side_file_times(self) -> list[int]:
        """Of the files that change results without a commit."""
        times = [os.stat(self.store.folder / manifest.FILE).st_mtime_ns]
        with suppress(FileNotFoundError):
            times.append(os.stat(self.store.folder / derived.LOOK_ALIKES).st_mtime_ns)
        return times

    def has(self, key: Key) -> bool:
        return self.registry.column(key) in self._columns

    def is_complete(self) -> bool:
        return not self.registry.unavailable and all(map(self.has, self.registry.keys))

    @property
    def labels_column(self) -> str:
        """The regions as they were stored, even if the parser has changed since."""
        return next(name for name in reversed(self.dataset.schema.names) if name.startswith("labels__"))

    def read(self, *columns: str) -> pa.Table:
        """A column that format 1 lacks is read as empty."""
        with self.store.reading():
            return _filled(self.dataset.to_table([name for name in columns if name in self._columns], **_SCAN), columns)

    def take(self, positions: Sequence[int] | np.ndarray, *columns: str) -> pa.Table:
        with self.store.reading():
            return self.dataset.take(pa.array(positions, pa.int64()), list(columns))

    @cached_property
    def people(self) -> pa.RecordBatch:
        """What results show. Held in memory, since fetching ten rows from disk takes longer than a search."""
        with self.store.reading():
            reader = self.dataset.scanner([name for name in _SHOWN if name in self._columns], **_SCAN).to_reader()
            # Copied as they come, since only Arrow's allocator can be made to give memory back.
            parts = [pa.concat_batches([batch]) for batch in reader]
        people = pa.concat_batches(parts or [pa.RecordBatch.from_pylist([], reader.schema)])
        del parts
        pa.default_memory_pool().release_unused()
        return _filled(people, _SHOWN)

    def fields(self, positions: np.ndarray) -> list[rows.Row]:
        """The fields of `Person` for each row."""
        found = self.people.take(positions).to_pylist()
        for position, row in zip(positions.tolist(), found, strict=True):
            row.update(path=row["path"] and os.fsdecode(row["path"]), metadata=json.loads(row["metadata"] or "{}"))
            row.update(box=row["box"] and tuple(row["box"]), grey=bool(row["grey"]), when_from=row.pop("began_from"))
            row.update(
                when=self.timeline.time_at(row.pop("began"), row["camera"], row["time"]),
                first_seen=None,
                last_seen=None,
            )
            if row["when"] and self._tracks and row["track"] is not None:
                first, last = self._tracks.ends.get(self._tracks.numbers[position], (position, position))
                row.update(
                    first_seen=self.timeline.time_of(first, "start"), last_seen=self.timeline.time_of(last, "end")
                )
        return found

    def row_of(self, person: str) -> int:
        if (row := pc.index(self.people["id"], person.encode(errors="replace").decode()).as_py()) < 0:
            raise UnknownPersonError(f"The gallery has nobody with the id '{person}'.")
        return int(row)

    def id_of(self, row: int) -> str:
        return str(self.people["id"][row].as_py())

    def in_time_order(self, positions: np.ndarray) -> np.ndarray:
        """By wall-clock time. Those that have none come last, by file and by their place in it."""
        table = self.people.select(["path", "start"]).take(positions)
        table = table.append_column("when", pa.array(self.timeline.spans[0, positions]))
        return np.asarray(
            positions[pc.sort_indices(table, [(name, "ascending") for name in ("when", "path", "start")])]
        )

    @cached_property
    def greys(self) -> np.ndarray:
        return np.asarray(self.people["grey"].fill_null(False))

    def records(self, table: Table) -> dict[str, Any]:
        with self.store.ledger() as ledger:
            return ledger.read(table)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.read(*sources.COLUMNS, "box"), self.records("sources"))

    @cached_property
    def logged(self) -> list[Source]:
        """Every video, and every file that gave nobody or was skipped."""
        return self.sources.with_keys(keys) if (keys := self.records("sources")) else []

    def source_of(self, person: str) -> Source:
        columns = [name for name in (*sources.COLUMNS, "box") if name in self._columns]
        row = _filled(self.take([self.row_of(person)], *columns), sources.COLUMNS)
        return Sources(row, {}).with_keys(row["source"].to_pylist())[0]

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.people, self.records("clocks"))

    @cached_property
    def cameras(self) -> np.ndarray:
        encoded = self.people["camera"].fill_null(NO_CAMERA).dictionary_encode()
        return np.array(encoded.dictionary.to_pylist(), object)[encoded.indices.to_numpy()]

    def column(self, key: Key) -> str:
        if not self.has(key):
            raise GalleryError(
                f"Gallery {self.store.folder} has no '{key.channel}' vectors that fit: the channel is new to it, or "
                f"its version, options, weights or parser have changed. Bring it up to date with: reid-sdk index "
                f"--gallery {self.store.folder} (and the same --profile or --channel, if you gave one)"
            )
        return self.registry.column(key)

    def _vectors(self, key: Key, column: pa.Array) -> Vectors:
        return rows.to_vectors(column, self.registry.channels[key.channel].dtype, key.channel)

    def scan(self, key: Key, block: range) -> Iterator[Vectors]:
        with self.store.reading():
            for batch in self.dataset.to_batches([self.column(key)], offset=block.start, limit=len(block), **_SCAN):
                yield self._vectors(key, batch[0])

    def features(self, positions: Sequence[int] | np.ndarray, keys: Sequence[Key]) -> Features:
        table = self.take(positions, *map(self.column, keys))
        return {key: self._vectors(key, table[self.column(key)]) for key in keys}

    def describe(self, key: Key, row: int) -> str | None:
        if key.channel not in self.registry.describing:
            return None
        return in_words(self.registry, key, self.features([row], [key])[key].values[0])

    @cached_property
    def candidates(self) -> Candidates:
        def read_calibrated(key: Key) -> Vectors | None:
            return self._stored_vectors.read(key) if self._stores_vectors else None

        return self.candidates_in(range(self.size), read_calibrated)

    @property
    def _stores_vectors(self) -> bool:
        return self._calibrates and self.size >= stored_vectors.LEAST_PEOPLE

    @cached_property
    def _stored_vectors(self) -> StoredVectors:
        return StoredVectors(
            self.store.folder, self.registry, self.calibration, self.row_keys, self.cameras, self.candidates_in
        )

    def candidates_in(self, block: range, read_calibrated: CalibratedReader | None = None) -> Candidates:
        cameras = self.cameras[block.start : block.stop]
        return Candidates(
            self.registry, partial(self.scan, block=block), cameras, lambda: self.calibration, read_calibrated
        )

    def embeddings(self, candidates: Candidates) -> np.ndarray:
        """One calibrated unit vector for each."""
        features = thread_dict(candidates.__getitem__, embedding_keys(self.registry), self.threads)
        return joined(features, self.registry.photo_weights)

    @cached_property
    def digests(self) -> np.ndarray:
        return np.asarray(self.read("digest")["digest"].to_numpy())

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows to calibrate on, and their digests."""
        chosen = sample_rows(self.digests)
        return chosen, self.digests[chosen]

    @property
    def _calibrates(self) -> bool:
        return bool(self.registry.embeddings and self.registry.profile.scoring.calibrate and self.size)

    def _stored_calibration(self) -> Calibration | None:
        if not self._calibrates:
            return UNCALIBRATED
        chosen, digests = self._sample
        return stored_calibration.load(self.store.folder, self.registry, digests, self.cameras[chosen])

    @cached_property
    def calibration(self) -> Calibration:
        return self._stored_calibration() or self.fit(self._sample[0])

    def fit(self, positions: np.ndarray) -> Calibration:
        """Calibrate on these rows."""
        sample = self.features(positions, list(self.registry.embeddings)) if self.registry.embeddings else {}
        return fit_calibration(self.registry, sample, self.cameras[positions], self.threads)

    def save_calibration(self) -> None:
        if self._stored_calibration() is None:
            stored_calibration.save(self.store.folder, self.registry, self.calibration, self._sample[1])
        if self._stores_vectors:
            self._stored_vectors.save(self.threads)

    @property
    def uses_look_alikes(self) -> bool:
        return self._calibrates and self.size >= LEAST_PEOPLE

    @cached_property
    def row_keys(self) -> np.ndarray:
        return rows.keys_of(self.read("added", "digest"))

    @cached_property
    def look_alikes(self) -> LookAlikes | None:
        if not self.uses_look_alikes:
            return None
        return stored_look_alikes.load(self.store.folder, self.registry, self.row_keys)[0]

    @cached_property
    def _tracks(self) -> Tracks | None:
        if self.people["track"].null_count == self.size:
            return None
        return Tracks(self.read(*TRACK_COLUMNS), map(Source.from_record, self.records("sources").values()))

    @property
    def tracks(self) -> np.ndarray | None:
        """Per row, a number shared by the crops of one track, even across files; None if there is no video."""
        return None if self._tracks is None else self._tracks.numbers

    @cached_property
    def sightings(self) -> sightings.Sightings:
        return sightings.Sightings(self.read(*sightings.COLUMNS), self.tracks)

    @cached_property
    def decided(self) -> dict[str, decisions.Pair]:
        """The decisions that are in force, by their keys in the ledger."""
        records = decisions.records_in(self.records("decisions"))
        return decisions.located(records, self.read(*decisions.ANCHOR_COLUMNS)) if records else {}

    @cached_property
    def certainties(self) -> decisions.Certainties:
        return decisions.Certainties(self.sightings, list(self.decided.values()))

    def count_sightings(self, marked: np.ndarray) -> int:
        """Among the rows that are marked. The crops of one track are one sighting."""
        return int(np.count_nonzero(marked) if self.tracks is None else len(np.unique(self.tracks[marked])))

    @cached_property
    def metadata(self) -> tuple[pa.Array, list[dict[str, Any]]]:
        """Each row's place among the distinct mappings, and those."""
        encoded = self.people["metadata"].dictionary_encode()
        return encoded.indices, json.loads(f"[{','.join(encoded.dictionary.to_pylist())}]")


def _filled[Rows: (pa.Table, pa.RecordBatch)](table: Rows, columns: Sequence[str]) -> Rows:
    for name in columns:
        if name not in table.schema.names:
            table = table.append_column(name, pa.nulls(len(table), rows.FIXED.field(name).type))
    return table
