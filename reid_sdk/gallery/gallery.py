"""A folder of stored people, and all that can be done with it."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reid_sdk._support.parallel import thread_count
from reid_sdk.errors import GalleryError, ImageError, SceneError
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.extractor import Extractor
from reid_sdk.gallery import searching
from reid_sdk.gallery.match import Match, Person
from reid_sdk.gallery.query import Query, as_list
from reid_sdk.gallery.storage.manifest import Manifest
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.store import Store, is_vacant
from reid_sdk.gallery.writing import erasing, jobs, linking
from reid_sdk.gallery.writing.indexing import AddReport, Indexer, Progress, Request, check_any_media
from reid_sdk.gallery.writing.refresh import refresh
from reid_sdk.media import files
from reid_sdk.media.images import PathLike, load
from reid_sdk.media.video import frame_at
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.plugin.models import check_device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry


class Gallery:
    """Get one from `create` or `open`. Searches are thread-safe, and always see the latest committed people."""

    def __init__(self, store: Store, registry: Registry, threads: int | None, follows_manifest: bool) -> None:
        self.path, self.registry, self.threads = store.folder, registry, thread_count(threads)
        self._store, self._follows_manifest = store, follows_manifest
        self._snapshot: Snapshot | None = None

    @classmethod
    def create(
        cls,
        path: PathLike,
        profile: ProfileLike | None = None,
        *,
        channels: Iterable[str | Channel] = (),
        plugins: Iterable[object] = (),
        device: Device = "cpu",
        threads: int | None = None,
        exist_ok: bool = False,
    ) -> Gallery:
        """A new, empty gallery. With `exist_ok`, one that is already there is opened instead."""
        store, channels, plugins = Store(Path(os.path.realpath(path))), as_list(channels), list(plugins)
        if is_vacant(store.folder):
            registry = Registry(profile or "default", channels=channels, plugins=plugins, device=device)
            registry.require_all_channels()
            check_device(device)
            if store.create(Manifest(profile=registry.profile, fingerprints=registry.fingerprints), registry.columns):
                return cls(store, registry, threads, follows_manifest=True)
        existing = cls.open(path, profile, channels=channels, plugins=plugins, device=device, threads=threads)
        if not exist_ok:
            raise GalleryError(
                f"There is already a gallery at {store.folder}. Use Gallery.open, or pass exist_ok=True."
            )
        return existing

    @classmethod
    def open(
        cls,
        path: PathLike,
        profile: ProfileLike | None = None,
        *,
        channels: Iterable[str | Channel] = (),
        plugins: Iterable[object] = (),
        device: Device = "cpu",
        threads: int | None = None,
    ) -> Gallery:
        """`profile` and `channels` apply to searches at once, and become the gallery's own on `add` or `refresh`."""
        store, channels = Store(Path(os.path.realpath(path))), as_list(channels)
        stored = store.manifest().profile
        store.check_files()
        check_device(device)
        registry = Registry(profile or stored, channels=channels, plugins=plugins, device=device)
        return cls(store, registry, threads, follows_manifest=registry.profile == stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self.registry, self.threads, self._follows_manifest)

    def _latest(self) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is None or not snapshot.is_current():
            # Another process may have filled in a channel.
            if self._follows_manifest and (profile := self._store.manifest().profile) != self.registry.profile:
                self.registry = self.registry.with_profile(profile)
            snapshot = self._snapshot = Snapshot(self._store, self.registry, self.threads)
        return snapshot

    def _read[Result](self, action: Callable[[Snapshot], Result]) -> Result:
        """A writer may remove the files of the version being read; then the next version is read."""
        while True:
            snapshot = self._latest()
            try:
                return action(snapshot)
            except GalleryError:
                if snapshot.is_current():
                    raise

    def __len__(self) -> int:
        return self._latest().size

    @property
    def paths(self) -> list[str | None]:
        """The source file of each stored person, in the order of `score_matrix`. None for arrays and descriptors."""
        return self._read(lambda snapshot: [path and os.fsdecode(path) for path in snapshot.people["path"].to_pylist()])

    @property
    def ids(self) -> list[str]:
        return self._read(lambda snapshot: list(snapshot.people["id"].to_pylist()))

    @property
    def extractor(self) -> Extractor:
        """An extractor whose descriptors fit this gallery."""
        return Extractor(self._latest().registry, threads=1)

    def add(
        self,
        items: Any,
        *,
        ids: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        camera: str | Sequence[str] | None = None,
        camera_pattern: str | None = None,
        boxes: Sequence[Any] | None = None,
        detect: bool | None = None,
        fps: float = 3.0,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> AddReport:
        """Store files, folders, RGB arrays, PIL images or descriptors. What is stored and unchanged is passed over.

        `ids` and `boxes` have an entry per item; `metadata` and `camera` have that, or one for all. With
        `detect=True` people are found in photos; with False each photo is one person; by default a photo that
        looks like a scene is skipped. Videos always go through detection, at `fps` frames a second.
        """
        request = Request(as_list(items), ids, metadata, camera, camera_pattern, boxes, detect, fps, ray)
        with self._store.writing():
            self._refresh(progress)
            report = Indexer(self._latest(), request, self.threads, progress).run()
            self._finish_writing()
        if request.items and not (report.read or report.unchanged or report.missing):
            if not report.skipped:
                check_any_media(request.items)
            name, reason = report.skipped[0]
            raise (SceneError if reason == jobs.LOOKS_LIKE_A_SCENE else ImageError)(
                f"Nothing could be indexed. {name}: {reason.removesuffix('.')}."
            )
        return report

    def refresh(self, progress: Progress | None = None) -> None:
        """Compute whatever channels are new to the gallery or have changed, for everyone stored."""
        with self._store.writing():
            self._refresh(progress)
            self._finish_writing()

    def _refresh(self, progress: Progress | None) -> None:
        self._snapshot = None
        refresh(self._store, self._latest().registry, self.threads, progress)
        self._follows_manifest = True

    def _finish_writing(self) -> None:
        self._store.tidy()
        self._derive()

    def _derive(self) -> None:
        snapshot = self._latest()
        snapshot.save_calibration()
        linking.link(snapshot)

    def search(
        self,
        text: str | Query | None = None,
        *,
        images: Any = (),
        like: str | Sequence[str] = (),
        camera: str | None = None,
        top: int = 10,
        rerank: bool = False,
        min_score: float = 0.0,
        cameras: str | Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        after: float | None = None,
        before: float | None = None,
    ) -> list[Match]:
        """The best matches for a description, photos, or both; one for each track of a video.

        `camera` is where the photos were taken. `cameras`, `where` (metadata values), and `after` and `before`
        (seconds into a video) narrow who is searched.
        """
        query = text if isinstance(text, Query) else Query(text, images=images, like=like, camera=camera)
        filters = searching.Filters([str(one) for one in as_list(cameras)], where or {}, after, before, min_score)
        return self._read(
            partial(searching.search, query=query, top=top, rerank=rerank, filters=filters, threads=self.threads)
        )

    def score_matrix(self, queries: Sequence[Query], rerank: bool = False) -> np.ndarray:
        """(queries, people) scores. Each row is what `search` gives that query alone."""
        return self._read(partial(searching.score_matrix, queries=queries, rerank=rerank, threads=self.threads))

    def person(self, id: str) -> Person:
        return self._read(lambda snapshot: Person(**snapshot.fields(np.array([snapshot.row_of(id)]))[0]))

    def thumbnail(self, id: str) -> bytes:
        """The stored picture of a person, as JPEG or PNG."""
        return self._read(lambda snapshot: bytes(snapshot.take([snapshot.row_of(id)], "thumbnail")[0][0].as_py()))

    def frame(self, id: str) -> np.ndarray:
        """The photo or video frame that a person was found in, if its file is still there and unchanged."""
        person = self.person(id)
        stamps = self._read(lambda snapshot: snapshot.stamps_of(id))
        if (
            not person.path
            or not os.path.isfile(person.path)
            or not any(stamp.startswith(files.stamp(person.path)) for stamp in stamps)
        ):
            raise ImageError(f"The source of {id} is not on this machine, or has changed since it was indexed.")
        return load(person.path) if person.time is None else frame_at(person.path, person.time)

    def parsing(self, id: str) -> Parsing:
        """The stored picture with its regions."""

        def read(snapshot: Snapshot) -> Parsing:
            thumbnail, labels = (
                column[0].as_py()
                for column in snapshot.take([snapshot.row_of(id)], "thumbnail", snapshot.labels_column)
            )
            return Parsing.stored(thumbnail, labels, snapshot.registry.regions)

        return self._read(read)

    def forget(
        self,
        paths: PathLike | Sequence[PathLike] = (),
        *,
        ids: str | Sequence[str] = (),
        older_than: timedelta | None = None,
    ) -> int:
        """Erase people by source file or folder, by id, or by how long ago they were added. Returns how many."""
        added_before = None if older_than is None else time.time() - older_than.total_seconds()
        with self._store.writing():
            count = erasing.forget(self._latest(), as_list(paths), [str(one) for one in as_list(ids)], added_before)
            self._snapshot = None
            if self._latest().is_complete():
                self._derive()
        return count

    def info(self) -> dict[str, Any]:
        def read(snapshot: Snapshot) -> dict[str, Any]:
            registry, manifest = snapshot.registry, self._store.manifest()
            channels = dict.fromkeys(registry.unavailable, "missing plugin")
            for key in registry.keys:
                if channels.get(key.channel, "current") == "current":
                    channels[key.channel] = "current" if snapshot.has(key) else "needs refresh"
            return {
                "path": str(self.path),
                "people": snapshot.size,
                "files": len(snapshot.people["path"].drop_null().unique()),
                "tracks": 0 if snapshot.tracks is None else len(np.unique(snapshot.tracks[snapshot.tracks >= 0])),
                "cameras": {camera: count for camera, count in sorted(Counter(snapshot.cameras).items()) if camera},
                "format": manifest.format,
                "profile": registry.profile.name,
                "parser": registry.parser.name,
                "channels": channels,
                "bytes": sum(file.stat().st_size for file in self.path.rglob("*") if file.is_file()),
            }

        return self._read(read)


def _reopen(path: Path, registry: Registry, threads: int, follows_manifest: bool) -> Gallery:
    return Gallery(Store(path), registry, threads, follows_manifest)
