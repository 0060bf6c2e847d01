"""Makes a new gallery, or opens one with the profile that the user asked for."""

import os
from collections.abc import Iterable
from pathlib import Path

from reid_sdk._support.parallel import thread_count
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.query import as_list
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.store import Store, is_vacant
from reid_sdk.media.images import PathLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.plugin.models import check_device
from reid_sdk.profiles.profile import Profile, ProfileLike
from reid_sdk.profiles.registry import Registry


class Opening:
    def __init__(
        self,
        path: PathLike,
        profile: ProfileLike | None,
        channels: Iterable[str | Channel],
        plugins: Iterable[object],
        device: Device,
        threads: int | None,
    ) -> None:
        self._store, self._threads = Store(Path(os.path.realpath(path))), thread_count(threads)
        self._profile = Profile.load(profile) if profile else None
        self._channels, self._plugins, self._device = as_list(channels), list(plugins), device

    def _registry(self, profile: ProfileLike) -> Registry:
        registry = Registry(profile, channels=self._channels, plugins=self._plugins, device=self._device)
        check_device(self._device)
        return registry

    def new(self) -> Latest | None:
        """None if the place is taken."""
        if not is_vacant(self._store.folder):
            return None
        registry = self._registry(self._profile or "default")
        registry.require_all_channels()
        is_made = self._store.create(Manifest.of(registry), registry.columns)
        return Latest(self._store, registry, self._threads, follows_manifest=True) if is_made else None

    def existing(self) -> Latest:
        stored = self._store.manifest().profile
        self._store.check_files()
        profile = self._profile or stored
        if "detector" not in profile.model_fields_set:  # a profile that names none leaves the gallery's own
            profile = profile.model_copy(update={"detector": stored.detector})
        registry = self._registry(profile)
        return Latest(self._store, registry, self._threads, follows_manifest=registry.profile == stored)
