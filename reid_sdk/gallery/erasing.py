"""Forgetting people: in a gallery, and in the evaluation caches that hold the same pictures."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk import files
from reid_sdk.errors import GalleryError
from reid_sdk.gallery import derived
from reid_sdk.gallery.snapshot import Snapshot
from reid_sdk.gallery.store import Store
from reid_sdk.images import PathLike


def cache_folder() -> Path:
    """Where `evaluate` keeps its galleries."""
    return Path(
        os.environ.get("REID_SDK_CACHE")
        or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reid-sdk"
    )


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
