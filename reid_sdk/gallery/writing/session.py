"""What comes before and after every change to a gallery."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage import derived, stored_calibration, stored_groups, stored_look_alikes, stored_vectors
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.writing import deciding, linking, unfinished
from reid_sdk.gallery.writing.migration import migrate
from reid_sdk.profiles.registry import Registry


@contextmanager
def changing(store: Store, registry: Registry) -> Iterator[None]:
    """Takes the lock and brings the format up to date. However the change ends, deleted people are then erased."""
    with store.writing():
        migrate(store, registry)
        try:
            yield
        except BaseException:
            with suppress(GalleryError, OSError):  # the first error says more, and the next writer will try again
                _erase_deleted(store, registry)
            raise
        _erase_deleted(store, registry)


def derive(snapshot: Snapshot) -> None:
    """Work out again what is kept beside the rows, where enough has changed."""
    if snapshot.is_complete():
        snapshot.save_calibration()
        linking.link(snapshot)


def _erase_deleted(store: Store, registry: Registry) -> None:
    """It goes by what is on the disk, so it also finishes for a writer that was killed."""
    snapshot = Snapshot(store, registry)
    stored_calibration.scrub(store.folder, snapshot.digests)
    stored_look_alikes.scrub(store.folder, snapshot.row_keys)
    stored_vectors.scrub(store.folder, snapshot.row_keys)
    unfinished.scrub(store.folder, snapshot.row_keys)
    stored_groups.scrub(store.folder, snapshot.dataset.version)
    derived.discard_drafts(store.folder)
    store.purge()
    deciding.settle(Snapshot(store, registry))
