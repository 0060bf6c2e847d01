"""Forgetting people."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.writing import caches, deciding, tombstones
from reid_sdk.media import files
from reid_sdk.media.images import PathLike

_BURIED_AT_ONCE = 2048


def forget(snapshot: Snapshot, paths: Sequence[PathLike], ids: Sequence[str], added_before: float | None) -> int:
    table = snapshot.read("id", "name", "source", "added")
    named = snapshot.sources.under(_roots(paths))
    if added_before is not None:
        named += [source for source in snapshot.logged if source.added < added_before and not source.people]
    wanted = pa.array([one.encode(errors="replace").decode() for one in ids], pa.string())
    tests = [pc.is_in(table[column], wanted) for column in ("id", "name")]
    tests.append(pc.is_in(table["source"], pa.array([source.source for source in named], pa.string())))
    if added_before is not None:
        tests.append(pc.less(table["added"], added_before))
    doomed = np.logical_or.reduce([test.to_numpy(zero_copy_only=False) for test in tests])
    if snapshot.tracks is not None:  # a result stands for its whole track
        doomed = np.isin(snapshot.tracks, snapshot.tracks[doomed])

    rows_of: dict[str, list[int]] = defaultdict(list, {source.source: [] for source in named})
    positions = np.flatnonzero(doomed)
    for position, key in zip(positions.tolist(), table["source"].take(positions).to_pylist(), strict=True):
        rows_of[key].append(position)
    if sources := snapshot.sources.with_keys(rows_of):
        caches.drop_those_holding(sources, snapshot.store.folder)
        _erase(snapshot, sources, rows_of, table["id"].take(positions).combine_chunks())
    return len(positions)


def _roots(paths: Sequence[PathLike]) -> set[str]:
    """With every folder that is linked from within one, since indexing follows those links."""
    roots = {files.canonical(path) for path in paths}
    for root in [root for root in roots if os.path.isdir(root)]:
        roots |= {folder for folder, route, _ in files.folders_in(root, lambda *_: None) if folder != route}
    return roots | {os.path.realpath(root) for root in roots if not os.path.exists(root)}


def _erase(snapshot: Snapshot, sources: list[Source], rows_of: dict[str, list[int]], ids: pa.Array) -> None:
    with snapshot.store.transaction() as transaction:
        for some in batched(sources, _BURIED_AT_ONCE):
            positions = [position for source in some for position in rows_of[source.source]]
            found = snapshot.take(positions, "id", "source", "thumbnail", "box", "time", "track", "start", "end")
            people: dict[str, list[Row]] = defaultdict(list)
            for person in found.to_pylist():
                people[person["source"]].append(person)
            for source in some:
                tombstones.bury(transaction.ledger, source, people[source.source])
        transaction.delete_rows(ids)
        deciding.drop_those_about(transaction.ledger, ids)
        emptied = [source for source in sources if len(rows_of[source.source]) == source.people]
        transaction.ledger.delete("sources", (source.source for source in emptied))
