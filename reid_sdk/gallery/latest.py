"""Keeps up with a gallery that other processes may be changing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store
from reid_sdk.profiles.registry import Registry


@dataclass
class Latest:
    """With `follows_manifest`, the profile is the stored one, and changes when another process changes that."""

    store: Store
    registry: Registry
    threads: int
    follows_manifest: bool
    _snapshot: Snapshot | None = field(default=None, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Latest, (self.store, self.registry, self.threads, self.follows_manifest)

    def snapshot(self) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is None or not snapshot.is_current():
            if self.follows_manifest and (profile := self.store.manifest().profile) != self.registry.profile:
                self.registry = self.registry.with_profile(profile)
            snapshot = self._snapshot = Snapshot(self.store, self.registry, self.threads)
        return snapshot

    def read[Result](self, action: Callable[[Snapshot], Result]) -> Result:
        """A writer may remove the files of the version being read; then the next version is read."""
        while True:
            snapshot = self.snapshot()
            try:
                return action(snapshot)
            except GalleryError:
                if snapshot.is_current():
                    raise
