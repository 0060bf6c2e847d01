"""Brings a gallery's columns in line with its profile, without looking for people again."""

import logging
import time
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa

from reid_sdk._support.pace import Pace
from reid_sdk._support.parallel import thread_map
from reid_sdk.core.vectors import Key
from reid_sdk.errors import GalleryError, ImageError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Columns, to_columns, unpack_labels
from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.writing import recropping, unfinished
from reid_sdk.gallery.writing.report import Progress
from reid_sdk.gallery.writing.unfinished import Unfinished
from reid_sdk.profiles.registry import Registry

_log = logging.getLogger(__name__)
_SLOW_SECONDS = 0.01  # a person: vectors that cost more are saved as they come


def refresh_columns(
    store: Store, registry: Registry, threads: int, progress: Progress | None = None, keep_unused: bool = False
) -> None:
    """Fill in the columns that are lacking, record the profile, then drop the columns that it no longer needs."""
    registry.require_all_channels()
    stored = set(store.dataset().schema.names)
    if lacking := [name for name in registry.columns if name not in stored]:
        _fill(store, registry, lacking, threads, progress)
    if (manifest := Manifest.of(registry)) != store.manifest():
        manifest.write(store.folder)
    unused = stored - {*registry.columns, *rows.FIXED.names}
    if keep_unused:  # but not the outdated versions of the channels in use
        current = registry.fingerprints
        unused = {name for name in unused if not name.endswith(current.get(name.rsplit("__", 2)[0], ""))}
    if unused:
        with store.transaction() as transaction:
            transaction.dataset.drop_columns(sorted(unused))


def _fill(store: Store, registry: Registry, lacking: list[str], threads: int, progress: Progress | None) -> None:
    keys = [key for key in registry.keys if registry.column(key) in lacking]
    total, done = store.dataset().count_rows(), 0
    if total:
        _log.info("Computing %s for %d stored people.", ", ".join(dict.fromkeys(key.channel for key in keys)), total)
    pace, earlier = Pace(pipeline.BATCH), Unfinished(store.folder, lacking)

    @pace.timing
    def measure(people: Sequence[Row]) -> Columns:
        if people[0] in earlier:
            return earlier.load(people)
        started = time.perf_counter()
        columns = columns_of(registry, people, keys)
        if time.perf_counter() - started > _SLOW_SECONDS * len(people):
            earlier.save(people, columns)
        return columns

    def compute(batch: pa.RecordBatch) -> pa.RecordBatch:
        nonlocal done
        values: Columns = {name: [] for name in lacking}
        runs = (
            run
            for _, run in groupby(
                batch.append_column("key", pa.array(rows.keys_of(batch))).to_pylist(), earlier.__contains__
            )
        )
        for part in thread_map(measure, (some for run in runs for some in pace.batches(run)), threads):
            for name in lacking:
                values[name] += part[name]
            done += len(part[lacking[0]])
            if progress:
                progress(done, total)
        return pa.record_batch({name: pa.array(column, pa.binary()) for name, column in values.items()})

    inputs = ["added", "digest", *recropping.COLUMNS, *({registry.labels_column} - set(lacking))]
    with store.transaction() as transaction:
        transaction.add_columns(lacking, inputs, compute)
    unfinished.discard(store.folder)


def columns_of(registry: Registry, people: Sequence[Row], keys: Sequence[Key]) -> Columns:
    """Their regions are used as stored, if the rows hold them."""
    crops, labels = recropping.crops_of(people), None
    if registry.labels_column in people[0]:
        labels = np.stack([unpack_labels(row[registry.labels_column]) for row in people])
    try:
        parsed = pipeline.parse_people(registry, crops, labels)
    except ImageError as error:
        raise GalleryError(f"The stored people cannot be parsed again, so nothing was changed: {error}.") from error
    return to_columns(registry, parsed, pipeline.measure(registry, parsed, keys))
