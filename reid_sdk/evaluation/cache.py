"""A data set's vectors. They are kept in a gallery, so parsing and unchanged channels are done once."""

import os
from pathlib import Path

import numpy as np

from reid_sdk.core.vectors import Features
from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store, is_vacant
from reid_sdk.gallery.writing import caches
from reid_sdk.gallery.writing.indexing import Indexer
from reid_sdk.gallery.writing.refresh import refresh_columns
from reid_sdk.gallery.writing.report import Progress
from reid_sdk.gallery.writing.request import Request
from reid_sdk.gallery.writing.session import changing
from reid_sdk.profiles.registry import Registry


def cached_features(
    registry: Registry, paths: list[str], folder: Path, threads: int, progress: Progress | None
) -> tuple[Features, np.ndarray, np.ndarray]:
    """Vectors and crop digests for the readable paths, and which paths those are."""
    store = Store(folder.absolute() / caches.name_for(os.path.commonpath(paths), registry.parser_fingerprint))
    if is_vacant(store.folder):
        store.create(Manifest.of(registry), registry.columns)
    try:
        store.check_files()
    except GalleryError as error:
        raise GalleryError(f"The evaluation cache {store.folder} is damaged. Delete it and run again.") from error
    with changing(store, registry):
        indexer = Indexer(store, registry, Request(list(dict.fromkeys(paths)), detect=False), threads, progress)
        if indexer.has_work():
            indexer.run()
        else:  # columns of other profiles can stay only while no row is added
            refresh_columns(store, registry, threads, progress, keep_unused=True)
        snapshot = Snapshot(store, registry)
        table = snapshot.read("path", "digest")
        row_of = {os.fsdecode(path): row for row, path in enumerate(table["path"].to_pylist())} | {
            name: -1 for name, _ in indexer.report.skipped
        }
        rows = np.array([row_of.get(path, -1) for path in paths])
        readable = rows >= 0
        return (
            snapshot.features(rows[readable], registry.keys),
            table["digest"].to_numpy()[rows[readable]],
            readable,
        )
