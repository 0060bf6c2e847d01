"""A data set's vectors. They are kept in a gallery, so parsing and unchanged channels are done once."""

import os
from pathlib import Path

import numpy as np

from reid_sdk._support.digests import digest
from reid_sdk.core.vectors import Features
from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store, is_vacant
from reid_sdk.gallery.writing.indexing import Indexer, Progress, Request
from reid_sdk.gallery.writing.refresh import refresh
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.photos import photo_keys


def cached_features(
    registry: Registry, paths: list[str], folder: Path, threads: int, progress: Progress | None
) -> tuple[Features, np.ndarray, np.ndarray]:
    """Vectors and crop digests for the readable paths, and which paths those are."""
    store = Store(folder / f"{digest(os.fsencode(os.path.commonpath(paths)))}-{registry.parser_fingerprint}.reid")
    if is_vacant(store.folder):
        store.create(Manifest(profile=registry.profile, fingerprints=registry.fingerprints), registry.columns)
    try:
        store.check_files()
    except GalleryError as error:
        raise GalleryError(f"The evaluation cache {store.folder} is damaged. Delete it and run again.") from error
    with store.writing():
        request = Request(list(dict.fromkeys(paths)), detect=False)
        # Columns of other profiles can stay only while no row is added.
        up_to_date = Indexer(Snapshot(store, registry), request, threads, None).is_up_to_date()
        refresh(store, registry, threads, progress, keep_unused=up_to_date)
        skipped = [] if up_to_date else Indexer(Snapshot(store, registry), request, threads, progress).run().skipped
        store.drop_old_versions()
        snapshot = Snapshot(store, registry)
        table = snapshot.read("path", "digest")
        row_of = {os.fsdecode(path): row for row, path in enumerate(table["path"].to_pylist())} | {
            name: -1 for name, _ in skipped
        }
        rows = np.array([row_of.get(path, -1) for path in paths])
        readable = rows >= 0
        return (
            snapshot.features(rows[readable], photo_keys(registry)),
            table["digest"].to_numpy()[rows[readable]],
            readable,
        )
