"""A folder of stored people, and all that can be done with it. The work itself is in the modules beside this one."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from reid_sdk.errors import GalleryError
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.extractor import Extractor
from reid_sdk.gallery import chosen, following, handover, pictures, searching, writing
from reid_sdk.gallery.filters import Filters, Moment, check_cameras
from reid_sdk.gallery.groups import decisions_in, groups_of
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Match, Matches, Person
from reid_sdk.gallery.metadata import common_values
from reid_sdk.gallery.opening import Opening
from reid_sdk.gallery.query import Query, as_list
from reid_sdk.gallery.storage.decisions import Decision
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.summary import summarise
from reid_sdk.gallery.writing.report import AddReport, FootageProgress, Progress
from reid_sdk.media.images import PathLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA

if TYPE_CHECKING:
    from reid_sdk.text.understanding import Understanding


class Gallery:
    """Get one from `create` or `open`. Searches are thread-safe, and always see the latest committed people."""

    def __init__(self, latest: Latest) -> None:
        self._latest = latest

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
        opening = Opening(path, profile, channels, plugins, device, threads)
        if new := opening.new():
            return cls(new)
        existing = cls(opening.existing())
        if not exist_ok:
            raise GalleryError(
                f"There is already a gallery at {existing.path}. Use Gallery.open, or pass exist_ok=True."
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
        return cls(Opening(path, profile, channels, plugins, device, threads).existing())

    @property
    def path(self) -> Path:
        return self._latest.store.folder

    @property
    def registry(self) -> Registry:
        return self._latest.registry

    @property
    def extractor(self) -> Extractor:
        """An extractor whose descriptors fit this gallery."""
        return Extractor(self._latest.snapshot().registry, threads=1)

    def __len__(self) -> int:
        return self._latest.snapshot().size

    @property
    def paths(self) -> list[str | None]:
        """The source file of each stored person, in the order of `score_matrix`. None for arrays and descriptors."""
        return [path and os.fsdecode(path) for path in self._latest.read(lambda now: now.people["path"]).to_pylist()]

    @property
    def ids(self) -> list[str]:
        return list(self._latest.read(lambda now: now.people["id"]).to_pylist())

    def info(self) -> dict[str, Any]:
        return self._latest.read(summarise)

    def metadata_values(self) -> dict[str, list[Any]]:
        """The commonest metadata keys, each with its commonest values: what `where` can ask for."""
        return self._latest.read(common_values)

    def person(self, id: str) -> Person:
        return self._latest.read(lambda now: Person(**now.fields(np.array([now.row_of(id)]))[0]))

    def thumbnail(self, id: str) -> bytes:
        """The stored picture of a person, as JPEG or PNG."""
        return self._latest.read(lambda now: pictures.thumbnail(now, id))

    def thumbnails(self, ids: Sequence[str]) -> list[bytes]:
        """The same for many people, in one read."""
        return self._latest.read(lambda now: pictures.thumbnails(now, ids))

    def parsing(self, id: str) -> Parsing:
        """The stored picture with its regions."""
        return self._latest.read(lambda now: pictures.parsing(now, id))

    def frame(self, id: str, boxed: bool = False) -> np.ndarray:
        """The photo or video frame that a person was found in, if its file is still there and unchanged."""
        return self._latest.read(lambda now: (pictures.boxed_frame if boxed else pictures.frame)(now, id))

    def clip(
        self, id: str, out: PathLike | BinaryIO, *, margin: float = 2.0, box: bool = False, blur: bool = False
    ) -> None:
        """Write a sighting in a video as MP4. `box` marks the person, and `blur` hides everyone else."""
        self._latest.read(lambda now: handover.Cut(now, id, margin)).write(out, box, blur)

    def report(
        self, sightings: str | Sequence[str | Match], query: str | Query | None = None, *, title: str | None = None
    ) -> str:
        """One self-contained HTML page of these ids or matches. Ids are explained by the query, or by the first."""
        return handover.report_of(
            self._latest, as_list(sightings), Query(query) if isinstance(query, str) else query, title
        )

    def understand(self, text: str, strict: bool = False) -> Understanding:
        """The clauses that a search for this description would use, and the words that it would ignore."""
        return self._latest.snapshot().registry.language.understand(text, strict)

    def search(
        self,
        text: str | Query | None = None,
        *,
        images: Any = (),
        like: str | Sequence[str] = (),
        camera: str | None = None,
        strict: bool = False,
        top: int = 10,
        offset: int = 0,
        group: bool = False,
        rerank: bool = False,
        min_score: float = 0.0,
        cameras: str | Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        after: Moment | None = None,
        before: Moment | None = None,
    ) -> Matches:
        """The best matches for a description, photos, or both; one for each track of a video.

        `camera` is where the photos were taken. `cameras`, `where` (metadata values), and `after` and `before`
        (a date and time, or seconds into a video) narrow who is searched. With those alone, it lists who was there.
        With `group`, there is one match for each group. `offset` passes over so many of the first results.
        """
        query = text if isinstance(text, Query) else Query(text, images=images, like=like, camera=camera)
        query = query.model_copy(update={"strict": True}) if strict else query
        filters = Filters([str(one) for one in as_list(cameras)], where or {}, after, before)
        return searching.search(self._latest, searching.Search(query, filters, top, rerank, min_score, group, offset))

    def score(
        self, ids: str | Sequence[str], query: str | Query, *, rerank: bool = False, **filters: Any
    ) -> list[Match]:
        """These sightings in this order, as `search` scores and explains them. Its filters bear only on `rerank`."""
        query = Query(query) if isinstance(query, str) else query
        return chosen.score(self._latest, as_list(ids), query, rerank, Filters(**filters))

    def groups(self) -> np.ndarray:
        """A number for each of `ids`. A group is a suggestion that the clothes match, never an identity."""
        return self._latest.read(groups_of).copy()

    def follow(
        self, id: str, *, cameras: str | Sequence[str] = (), after: Moment | None = None, before: Moment | None = None
    ) -> Matches:
        """This sighting and the others that may be of the same person, in time order, each marked `likely` or not."""
        filters = Filters([str(one) for one in as_list(cameras)], {}, after, before)
        return following.follow(self._latest, id, filters)

    def decisions(self) -> list[Decision]:
        """The oldest first."""
        return self._latest.read(decisions_in)

    def embeddings(self) -> np.ndarray:
        """A calibrated unit vector for each of `ids`. Compare them only with each other."""
        return self._latest.read(lambda now: now.embeddings(now.candidates))

    def score_matrix(self, queries: Sequence[Query], rerank: bool = False) -> np.ndarray:
        """(queries, people) scores. Each row is what `search` gives that query alone."""
        return self._latest.read(lambda now: searching.score_matrix(now, queries, rerank))

    @contextmanager
    def _changing(self) -> Iterator[Snapshot]:
        store = self._latest.store
        with store.writing():
            with writing.changing(store, self._latest.snapshot().registry):
                yield self._latest.snapshot()
            writing.derive(self._latest.snapshot())

    def add(
        self,
        items: Any,
        *,
        ids: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        camera: str | Sequence[str] | None = None,
        camera_pattern: str | None = None,
        boxes: Sequence[Any] | None = None,
        start: datetime | Sequence[datetime | None] | None = None,
        detect: bool | None = None,
        fps: float | None = None,
        rotate: int | None = None,
        exclude: str | Sequence[str] = (),
        prune: bool = False,
        restore: bool = False,
        processes: bool = False,
        ray: str | None = None,
        progress: Progress | None = None,
        footage: FootageProgress | None = None,
    ) -> AddReport:
        """Store files, folders, RGB arrays, PIL images or descriptors. What is stored and unchanged is passed over.

        `ids` and `boxes` have an entry per item; `metadata`, `camera` and `start` have that, or one for all. With
        `detect=True` people are found in photos, and with False each photo is one person. Whatever is left out stays
        as it was for a stored source. Forgotten people are stored again only with `restore`. `processes` is quicker
        on thousands of files, but needs the program's own code to be under `if __name__ == "__main__"`.
        """
        request = writing.Request(
            as_list(items), ids, metadata, camera, camera_pattern, boxes, start,
            detect, fps, rotate, list(map(os.fspath, as_list(exclude))), prune, restore, ray, footage, processes,
        )  # fmt: skip
        with self._changing() as now:
            indexer = writing.Indexer(now.store, now.registry, request, now.threads, progress)
            indexer.run()
            self._latest.follows_manifest = True
        indexer.check_anything_was_usable()
        return indexer.report

    def refresh(self, progress: Progress | None = None) -> None:
        """Compute whatever channels are new to the gallery or have changed, for everyone stored."""
        with self._changing() as now:
            writing.refresh_columns(now.store, now.registry, now.threads, progress)
            self._latest.follows_manifest = True

    def forget(
        self,
        paths: PathLike | Sequence[PathLike] = (),
        *,
        ids: str | Sequence[str] = (),
        older_than: timedelta | None = None,
    ) -> int:
        """Erase people by source file or folder, by id, or by how long ago they were added. Returns how many."""
        with self._changing() as now:
            added_before = None if older_than is None else time.time() - older_than.total_seconds()
            return writing.forget(now, as_list(paths), [str(one) for one in as_list(ids)], added_before)

    def decide(self, first_id: str, second_id: str, same: bool | None) -> None:
        """Say that two sightings are the same person, or are not. Groups obey this. None undoes the decision."""
        with self._changing() as now:
            writing.decide(now, first_id, second_id, same)

    def set_clock(self, camera: str | None, *, shift: timedelta | None = None, zone: str | None = None) -> None:
        """Correct a camera's times, past and future: add `shift` to them, and say which time zone they are in.

        Each replaces the earlier setting. The camera None stands for the sightings that have none.
        """
        with self._changing() as now:
            check_cameras(now, as_list(camera))
            writing.set_clock(now, camera or NO_CAMERA, shift, zone)
