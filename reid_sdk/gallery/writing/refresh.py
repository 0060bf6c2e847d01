"""Brings a gallery's columns in line with its profile, without indexing its sources again."""

import logging
import os
from functools import partial
from itertools import batched

import numpy as np
import pyarrow as pa

from reid_sdk._support.digests import digest
from reid_sdk._support.parallel import thread_map
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Key
from reid_sdk.errors import GalleryError, ImageError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Columns, to_columns, unpack_labels
from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.writing.indexing import Progress
from reid_sdk.media import images
from reid_sdk.media.crops import DECODED_SIDE, Crop
from reid_sdk.profiles.registry import Registry

_log = logging.getLogger(__name__)


def refresh(
    store: Store, registry: Registry, threads: int, progress: Progress | None = None, keep_unused: bool = False
) -> None:
    """Fill in the columns that are lacking, record the profile, then drop the columns that it no longer needs."""
    registry.require_all_channels()
    dataset, wanted = store.dataset(), registry.columns
    stored, total, done = set(dataset.schema.names), dataset.count_rows(), 0
    if lacking := [name for name in wanted if name not in stored]:
        keys = [key for key in registry.keys if registry.column(key) in lacking]
        if total:
            _log.info(
                "Computing %s for %d stored people.", ", ".join(dict.fromkeys(key.channel for key in keys)), total
            )

        def compute(batch: pa.RecordBatch) -> pa.RecordBatch:
            nonlocal done
            parts = list(
                thread_map(partial(_columns, registry, keys), batched(batch.to_pylist(), pipeline.BATCH), threads)
            )
            done += len(batch)
            if progress:
                progress(done, total)
            return pa.record_batch(
                {name: pa.array([one for part in parts for one in part[name]], pa.binary()) for name in lacking}
            )

        inputs = ["thumbnail", "path", "content", "box", *({registry.labels_column} & stored)]
        store.add_columns(lacking, inputs, compute)
    if (manifest := Manifest(profile=registry.profile, fingerprints=registry.fingerprints)) != store.manifest():
        manifest.write(store.folder)
    unused = stored - {*wanted, *rows.FIXED.names}
    if keep_unused:  # but not the outdated versions of the channels in use
        current = registry.fingerprints
        unused = {name for name in unused if not name.endswith(current.get(name.rsplit("__", 2)[0], ""))}
    if unused:
        store.dataset().drop_columns(sorted(unused))


def _columns(registry: Registry, keys: list[Key], batch: list[rows.Row]) -> Columns:
    crops = [_crop(row) for row in batch]
    if registry.labels_column in batch[0]:
        labels = np.stack([unpack_labels(row[registry.labels_column]) for row in batch])
        people = People(pipeline.without_casts(crops).pixels, labels)
    else:
        try:
            people = pipeline.parse_people(registry, crops)
        except ImageError as error:
            raise GalleryError(f"The stored people cannot be parsed again, so nothing was changed: {error}.") from error
    return to_columns(registry, people, pipeline.measure(registry, people, keys))


def _crop(row: rows.Row) -> Crop:
    """From the source where it is one unchanged picture, since that is exact; otherwise from the thumbnail."""
    path, data = row["path"] and os.fsdecode(row["path"]), row["thumbnail"]
    if path and not row["box"] and digest(data) != row["content"]:
        try:
            if digest(source := images.read_bytes(path)) == row["content"]:
                data = source
        except ImageError:
            pass
    return Crop(images.decode(data, DECODED_SIDE), path, row["box"] and tuple(row["box"])).shrunk()
