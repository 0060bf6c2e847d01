"""Seeks the look-alikes of the people who are new to a gallery."""

from itertools import pairwise
from math import ceil

import numpy as np

from reid_sdk.core.vectors import Key
from reid_sdk.gallery.storage import derived, stored_look_alikes
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.scoring.look_alikes import LookAlikes, picture_kinds

BLOCK = 25_000
"""Look-alikes are sought among so many people stored in a row, which keeps time linear and memory flat."""


def link(snapshot: Snapshot) -> None:
    if not snapshot.uses_look_alikes:
        return
    look_alikes, sought = stored_look_alikes.load(snapshot.store.folder, snapshot.registry, snapshot.row_keys)
    if np.count_nonzero(~sought) <= derived.TOLERATED_CHANGE * min(snapshot.size, BLOCK):
        return
    first = max(min(int(sought.argmin()), snapshot.size - BLOCK), 0)
    ends = np.linspace(first, snapshot.size, ceil((snapshot.size - first) / BLOCK) + 1, dtype=int)
    for block in (range(start, stop) for start, stop in pairwise(ends.tolist())):
        order = np.argsort(snapshot.digests[block], kind="stable")  # so that file names have no say
        candidates = snapshot.candidates if len(block) == snapshot.size else snapshot.candidates_in(block)
        vectors = snapshot.embeddings(candidates)[order]
        found = LookAlikes.among(vectors, _kinds(snapshot, block)[order], snapshot.threads)
        rows = block.start + order
        look_alikes.rows[rows], look_alikes.weights[rows] = rows[found.rows], found.weights
    stored_look_alikes.save(snapshot.store.folder, snapshot.registry, look_alikes, snapshot.row_keys)


def _kinds(snapshot: Snapshot, block: range) -> np.ndarray:
    def present(key: Key) -> np.ndarray:
        return np.concatenate([vectors.present for vectors in snapshot.scan(key, block)])

    return picture_kinds(snapshot.registry, present, len(block))
