"""Brings a gallery of format 1 to format 2, before it is first written to. Either format can be read."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched

import numpy as np
import pyarrow as pa

from reid_sdk.core.monochrome import is_monochrome
from reid_sdk.errors import ReidError
from reid_sdk.extraction import pipeline
from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.manifest import FORMAT
from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.sources import Log, Reading, Source
from reid_sdk.gallery.storage.store import Store
from reid_sdk.gallery.storage.versions import ROWS_PER_FILE
from reid_sdk.gallery.writing.planning import DEFAULT_FPS, detector_digest, key_of_id
from reid_sdk.gallery.writing.recropping import is_unchanged
from reid_sdk.gallery.writing.refresh import columns_of
from reid_sdk.gallery.writing.video_jobs import opening_of
from reid_sdk.media import images, recorded, video
from reid_sdk.media.crops import Crop, is_bare_jpeg
from reid_sdk.profiles.registry import Registry

_log = logging.getLogger(__name__)
_PNG_METADATA = re.compile(rb"eXIf|tEXt|iTXt|zTXt|tIME")
_FAINTEST_CAST = 2


def migrate(store: Store, registry: Registry) -> None:
    """Each step can be cut short and run again. The format is raised first, to keep earlier versions out."""
    if (manifest := store.manifest()).format < FORMAT:
        Ledger.create(store.folder, store.state()[0])
        manifest.model_copy(update={"format": FORMAT}).write(store.folder)
    dataset = store.dataset()
    if set(dataset.schema.names) >= rows.NEW_IN_FORMAT_2:
        return
    _log.info("Bringing %s up to format %d.", store.folder, FORMAT)
    detector = detector_digest(manifest.profile.detector)
    columns = ["id", "source", "path", "stamp", "content", "camera", "metadata", "added", "box", "time"]
    sources = {source.source: source for source in _sources(dataset.to_table(columns), detector)}
    schema = rows.schema_with([name for name in dataset.schema.names if name not in rows.FIXED.names])
    batches = (pa.table(batch) for batch in dataset.to_batches(batch_size=ROWS_PER_FILE) if len(batch))
    with store.transaction() as transaction:
        transaction.overwrite(schema, (_migrated(table, sources, registry) for table in batches))
        transaction.log([source for source in sources.values() if source.is_in_ledger])


def _sources(table: pa.Table, detector: str) -> Iterator[Source]:
    grouped = defaultdict(list)
    for batch in table.to_batches():
        for row in batch.to_pylist():
            grouped[row["source"]].append(row)
    for key, people in grouped.items():
        first = people[0]
        # Of a video's rows, only the last had a stamp. After the files' sizes and times, it said how they were read.
        words = next((row["stamp"] for row in people if row["stamp"]), "").split()
        of_files = [word for word in words if ":" in word or not first["path"]]
        source = Source(
            key,
            name=next(filter(lambda name: key_of_id(name) == key, _possible_names(first["id"])), None),
            path=first["path"] and os.fsdecode(first["path"]),
            stamp=" ".join(of_files) or None,
            reading=_reading(people, words[len(of_files) :], detector),
            people=len(people),
            **{name: first[name] for name in ("content", "camera", "metadata", "added")},
        )
        if source.path:
            _add_times(source, source.path)
        yield source


def _possible_names(person: str) -> list[str]:
    """An id was the user's own, with a number for the person in a photo, or two for a track and a frame."""
    return [person.rsplit("-", parts)[0] for parts in range(3)]


def _reading(people: list[Row], settings: list[str], detector: str) -> Reading:
    if people[0]["time"] is not None:
        return Reading(detector=settings[0], fps=float(settings[1])) if settings else Reading(fps=DEFAULT_FPS)
    if settings == [detector]:
        return Reading(detect=True, detector=detector)
    # Boxes that another detector found cannot be told from the user's own, so they are kept as if they were.
    return Reading(boxes=tuple(tuple(map(float, row["box"])) for row in people)) if settings else Reading()


def _add_times(source: Source, path: str) -> None:
    source.set_began(recorded.from_name(path))
    if not is_unchanged(path, source.stamp, source.content):
        return
    with suppress(ReidError, OSError):  # such as a video on a machine without the extra that reads it
        if source.is_video:
            facts = video.facts(path)
            source.opening, source.log = opening_of(path), Log(duration=facts.duration)
            source.set_began(recorded.from_container(facts))
        else:
            source.set_began(recorded.from_exif(images.read_bytes(path)))


def _migrated(table: pa.Table, sources: dict[str, Source], registry: Registry) -> pa.Table:
    thumbnails = table["thumbnail"].to_pylist()
    crops = [Crop(images.decode(thumbnail)) for thumbnail in thumbnails]
    pixels = np.stack([crop.pixels for crop in crops])
    is_grey = is_monochrome(pixels)
    changes = [
        sources[key].row() | {"added": added, "grey": grey, "thumbnail": _without_metadata(thumbnail, crop)}
        for key, added, grey, thumbnail, crop in zip(
            table["source"].to_pylist(), table["added"].to_pylist(), is_grey.tolist(), thumbnails, crops, strict=True
        )
    ]
    tinted = [row for row in np.flatnonzero(is_grey).tolist() if np.ptp(pixels[row], axis=2).mean() > _FAINTEST_CAST]
    return _measured_again(rows.with_values(table, changes), tinted, registry)


def _without_metadata(thumbnail: bytes, crop: Crop) -> bytes:
    is_bare = not _PNG_METADATA.search(thumbnail) if thumbnail.startswith(b"\x89PNG") else is_bare_jpeg(thumbnail)
    return thumbnail if is_bare else crop.thumbnail()


def _measured_again(table: pa.Table, places: list[int], registry: Registry) -> pa.Table:
    """Format 1 took the cast of an infrared picture for the colour of the clothes."""
    keys = [key for key in registry.keys if registry.column(key) in table.column_names]
    if not places or not keys:
        return table
    stored = {registry.column(key): table[registry.column(key)].to_pylist() for key in keys}
    for some in batched(places, pipeline.BATCH):
        columns = columns_of(registry, table.take(list(some)).to_pylist(), keys)
        for name, values in stored.items():
            for place, vector in zip(some, columns[name], strict=True):
                values[place] = vector
    return pa.table(
        {name: pa.array(stored[name], pa.binary()) if name in stored else table[name] for name in table.column_names}
    )
