"""Keeps a large gallery's groups beside it, for as long as its rows, decisions and profile stay as they are."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from reid_sdk._support.digests import digest
from reid_sdk.gallery.storage import derived
from reid_sdk.gallery.storage.manifest import FORMAT
from reid_sdk.gallery.storage.snapshot import Snapshot

LEAST_PEOPLE = 1_000
"""Fewer are grouped in a moment."""
_METHOD = 2  # raise it when a gallery would get other groups than before


def _recipe(snapshot: Snapshot) -> str:
    registry = snapshot.registry
    keys = [(registry.column(key), registry.photo_weights[key], size) for key, size in registry.embeddings.items()]
    parts = (_METHOD, snapshot.dataset.version, keys, registry.profile.scoring.calibrate, snapshot.decided)
    return digest(repr(parts).encode())


def load(snapshot: Snapshot) -> np.ndarray | None:
    stored = derived.load(snapshot.store.folder / derived.GROUPS, _recipe(snapshot))
    return None if stored is None else stored["groups"]


def offer(snapshot: Snapshot, groups: np.ndarray) -> None:
    """Readers call it, so it gives way to a writer, to a read-only folder, and to an earlier format."""
    store = snapshot.store
    if snapshot.size < LEAST_PEOPLE or store.manifest().format < FORMAT:
        return
    with suppress(OSError), store.lock_if_free():
        if snapshot.is_current():  # otherwise someone in these groups may have been forgotten since
            arrays = {"groups": groups, "version": np.array(snapshot.dataset.version)}
            derived.save(store.folder / derived.GROUPS, _recipe(snapshot), arrays)
            (store.folder / derived.GROUPS).chmod(0o600)


def scrub(folder: Path, version: int) -> None:
    """Discard the file if it was made from any other version of the rows."""
    stored = derived.load(folder / derived.GROUPS, None, "version")
    if stored is None or stored["version"] != version:
        derived.discard(folder / derived.GROUPS)
