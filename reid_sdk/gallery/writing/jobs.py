"""A unit of indexing, and the work on a batch of them. Threads and Ray workers run this same code."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched

import numpy as np
import pyarrow as pa

from reid_sdk._support.digests import digest
from reid_sdk.core.regions import People
from reid_sdk.errors import ImageError
from reid_sdk.extraction import pipeline
from reid_sdk.extraction.descriptor import Columns, Descriptor, column_of, to_columns
from reid_sdk.extraction.detection import find_people, is_scene
from reid_sdk.gallery.storage.rows import Row, to_table
from reid_sdk.media import images
from reid_sdk.media.crops import DECODED_SIDE, Crop, cut
from reid_sdk.profiles.registry import Registry

LOOKS_LIKE_A_SCENE = (
    "it looks like a whole scene. Run with --detect to find the people in it, or --crops if it is one person"
)


@dataclass
class Job:
    """One source. `fields` go into each of its rows; `item` is None for a file that is still to be read."""

    name: str
    fields: Row
    path: str | None = None
    item: bytes | np.ndarray | Descriptor | None = None
    boxes: np.ndarray | None = None
    detect: bool | None = None

    def row(self, thumbnail: bytes, part: object = None, **place: object) -> Row:
        """`part` tells apart the people of one source, in their ids."""
        person = self.fields.get("id") or self.fields["source"]
        identity = {"id": person if part is None else f"{person}-{part}", "thumbnail": thumbnail, "added": time.time()}
        return self.fields | place | identity


@dataclass
class Outcome:
    tables: list[pa.Table] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    """The sources whose rows these are, with those in which nobody was found."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    finished: int = 0


def descriptor_table(registry: Registry, rows: Sequence[Row], people: Sequence[Descriptor]) -> pa.Table:
    return to_table(rows, {name: column_of(people, name) for name in registry.columns})


def run(registry: Registry, jobs: Sequence[Job]) -> Outcome:
    outcome = Outcome(finished=len(jobs))
    found: list[tuple[Job, int, Crop]] = []
    ready = [(job, job.item) for job in jobs if isinstance(job.item, Descriptor)]
    failed: dict[str, tuple[str, str]] = {}
    for job in jobs:
        try:
            if not isinstance(job.item, Descriptor):
                found += [(job, number, crop) for number, crop in enumerate(_crops(registry, job))]
        except ImageError as error:
            failed[job.fields["source"]] = job.name, str(error)
    for batch in batched(found, pipeline.BATCH):
        rows, columns = _measure(registry, batch, failed)
        if rows:
            outcome.tables.append(to_table(rows, columns))
    if ready:
        rows = [job.row(one.thumbnail, box=one.box) for job, one in ready]
        outcome.tables.append(descriptor_table(registry, rows, [one for _, one in ready]))
    outcome.read = [job.fields["source"] for job in jobs if job.fields["source"] not in failed]
    outcome.skipped = list(failed.values())
    return outcome


def _crops(registry: Registry, job: Job) -> list[Crop]:
    whole = job.boxes is None and not job.detect
    if isinstance(job.item, np.ndarray):
        picture, data = job.item, None
    else:
        data = job.item if isinstance(job.item, bytes) else images.read_bytes(job.name)
        job.fields["content"] = digest(data)
        picture = images.decode(data, DECODED_SIDE if whole else None)
    if whole:
        crops: list[Crop | None] = [Crop(picture, job.path, encoded=data)]
    else:
        crops = cut(
            picture, find_people(registry.detector, picture)[:, :4] if job.boxes is None else job.boxes, job.path
        )
    return [crop.shrunk() for crop in crops if crop]


def _measure(
    registry: Registry, batch: Sequence[tuple[Job, int, Crop]], failed: dict[str, tuple[str, str]]
) -> tuple[list[Row], Columns]:
    try:
        people = pipeline.parse_people(registry, [crop for _, _, crop in batch])
    except ImageError:  # the parser refuses one of them, for want of its mask, say
        accepted = [(entry, one) for entry in batch if (one := _parse_alone(registry, entry[0], entry[2], failed))]
        if not accepted:
            return [], {}
        batch, alone = [entry for entry, _ in accepted], [one for _, one in accepted]
        people = People(np.concatenate([one.pixels for one in alone]), np.concatenate([one.labels for one in alone]))
    rows, kept = [], []
    for place, (job, number, crop) in enumerate(batch):
        if job.detect is None and crop.box is None and is_scene(crop, people.labels[place]):
            failed[job.fields["source"]] = job.name, LOOKS_LIKE_A_SCENE
        else:
            rows.append(job.row(crop.thumbnail(), number + 1 if crop.box else None, box=crop.box))
            kept.append(place)
    if not rows:
        return [], {}
    if len(kept) < len(batch):
        people = People(people.pixels[kept], people.labels[kept])
    return rows, to_columns(registry, people, pipeline.measure(registry, people))


def _parse_alone(registry: Registry, job: Job, crop: Crop, failed: dict[str, tuple[str, str]]) -> People | None:
    try:
        return pipeline.parse_people(registry, [crop])
    except ImageError as error:
        failed[job.fields["source"]] = job.name, str(error)
        return None
