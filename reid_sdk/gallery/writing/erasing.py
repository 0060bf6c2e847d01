"""Forgetting people: in a gallery, and in the evaluation caches that hold the same pictures."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk._support.cache import cache_folder
from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage import derived
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store
from reid_sdk.media import files
from reid_sdk.media.images import PathLike


def forget(snapshot: Snapshot, paths: Sequence[PathLike], ids: Sequence[str], added_before: float | None) -> int:
    table = snapshot.read("id", "path", "added", "content")
    doomed = pc.is_in(table["id"], pa.array(ids, pa.string())).to_numpy(zero_copy_only=False)
    if paths:
        roots = {files.canonical(path) for path in paths}
        doomed = doomed | np.array(
            [bool(path) and files.is_under_any(os.fsdecode(path), roots) for path in table["path"].to_pylist()], bool
        )
    if added_before is not None:
        doomed = doomed | (table["added"].to_numpy() < added_before)
    if snapshot.tracks is not None:  # a result stands for its whole track
        doomed = np.isin(snapshot.tracks, snapshot.tracks[doomed])
    table = table.filter(pa.array(doomed, pa.bool_()))
    # This comes first, so that running a killed `forget` again finishes the job.
    derived.discard(snapshot.store.folder)
    _drop_caches_holding(table["content"].drop_null().unique(), snapshot.store.folder)
    snapshot.store.erase(table["id"].combine_chunks())
    return len(table)


def _drop_caches_holding(contents: pa.Array, spared: Path) -> None:
    for cache in cache_folder().glob("*.reid") if len(contents) else ():
        try:
            holds = pc.any(pc.is_in(Store(cache).dataset().to_table(["content"])["content"], contents)).as_py()
        except GalleryError:
            holds = True
        if holds and cache.resolve() != spared:
            shutil.rmtree(cache)
