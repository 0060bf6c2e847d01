"""A unit of indexing, and the work on a batch of pictures. Threads and Ray workers run this same code."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched

import numpy as np
import pyarrow as pa

from reid_sdk._support.digests import digest
from reid_sdk.core.regions import People
from reid_sdk.errors import ImageError
from reid_sdk.extraction import detection, pipeline, windows
from reid_sdk.extraction.descriptor import Descriptor, column_of, to_columns
from reid_sdk.gallery.storage.rows import Row, to_table
from reid_sdk.gallery.storage.sources import Log, Source
from reid_sdk.media import images, recorded
from reid_sdk.media.crops import DECODED_SIDE, Crop, cut
from reid_sdk.profiles.registry import Registry

LOOKS_LIKE_A_SCENE = (
    "it looks like a whole scene. Run with --detect to find the people in it, or --crops if it is one person"
)


@dataclass
class Job:
    """One source to read. `known` is what the gallery holds of it; `item` is None for a file that is still unread."""

    name: str
    source: Source
    known: Source | None = None
    item: bytes | np.ndarray | Descriptor | None = None
    problem: str | None = None
    resume_at: float | None = None
    detected: int | None = None
    """How many people the detector found, if it was asked."""
    is_unchecked_photo: bool = False
    """It was taken for one person only because no detector was at hand."""

    @property
    def has_known_content(self) -> bool:
        return bool(self.known and self.known.people and self.known.content == self.source.content)

    def start_reading(self, content: str, began: recorded.Began | None) -> None:
        source = self.source
        if content != source.content:
            source.added = time.time()  # new pictures, whose retention period starts now
        source.content, source.log, source.people = content, Log(), 0
        if source.began_from != recorded.GIVEN:
            source.set_began(began or (recorded.from_name(source.path) if source.path else None))

    def row(self, part: object = None, **crop: object) -> Row:
        """`part` tells apart the people of one source, in their ids."""
        person = self.source.name or self.source.source
        self.source.people += 1
        return self.source.row() | crop | {"id": person if part is None else f"{person}-{part}"}


@dataclass
class Outcome:
    """Rows, and the jobs that they came from. A video gives many outcomes, each with its source as it then stood."""

    tables: list[pa.Table] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)


def descriptor_table(registry: Registry, rows: Sequence[Row], people: Sequence[Descriptor]) -> pa.Table:
    shown = [{"thumbnail": one.thumbnail, "box": one.box, "grey": one.grey} for one in people]
    columns = {name: column_of(people, name) for name in registry.columns}
    return to_table([row | more for row, more in zip(rows, shown, strict=True)], columns)


Found = tuple[Job, int, Crop]
"""A crop, with its place among those of its job."""


def run(registry: Registry, jobs: Sequence[Job]) -> Outcome:
    found: list[Found] = []
    ready = [(job, job.item) for job in jobs if isinstance(job.item, Descriptor)]
    for job in jobs:
        try:
            if not job.problem and not isinstance(job.item, Descriptor):
                found += [(job, number, crop.shrunk()) for number, crop in enumerate(_crops(registry, job)) if crop]
        except ImageError as error:
            job.problem = str(error)
    tables = [table for batch in batched(found, pipeline.BATCH) if (table := _measure(registry, batch)) is not None]
    if ready:
        tables.append(descriptor_table(registry, [job.row() for job, _ in ready], [one for _, one in ready]))
    for job in jobs:
        job.item = None  # outcomes wait for their commit, and travel back from a cluster
    return Outcome(tables, list(jobs))


def _crops(registry: Registry, job: Job) -> Sequence[Crop | None]:
    reading, path, data = job.source.reading, job.source.path, None
    if not isinstance(job.item, np.ndarray):
        data = job.item if isinstance(job.item, bytes) else images.read_bytes(job.name)

    def load(at_least: int | None = None) -> np.ndarray:
        return np.asarray(job.item) if data is None else images.decode(data, at_least)

    picture = load(DECODED_SIDE if reading.boxes is None and not reading.detect else None)
    if data is not None:
        job.start_reading(digest(data), recorded.from_exif(data))
    if reading.boxes is not None:
        crops = cut(picture, reading.boxes, path)
        if empty := crops.count(None):
            job.source.log = Log(notes=(f"{empty} of its {len(crops)} boxes cover none of it",))
        return crops
    if reading.detect or (reading.detect is None and detection.needs_detector(registry, picture)):
        picture = picture if reading.detect else load()
        found = windows.find_people_tiled(registry.detector, picture)
        boxes = found[windows.can_be_described(found), :4]
        if too_small := len(found) - len(boxes):
            job.source.log = Log(notes=(windows.too_small_note(too_small),))
        job.detected = len(boxes)
        if reading.detect:  # a detector often misses the one person who fills a crop
            is_crop = not len(boxes) and job.source.is_crop
        else:
            is_crop = not len(boxes) or (len(boxes) == 1 and detection.fills(picture, boxes[0]))
        if not is_crop:
            return cut(picture, boxes, path)
    return [Crop(picture, path, encoded=data)]


def _measure(registry: Registry, batch: Sequence[Found]) -> pa.Table | None:
    try:
        people = pipeline.parse_people(registry, [crop for _, _, crop in batch])
    except ImageError:  # the parser refuses one of them, for want of its mask, say
        for job, _, crop in batch:
            job.problem = job.problem or _refusal(registry, crop)
        accepted = [found for found in batch if not found[0].problem]
        if len(accepted) == len(batch):
            raise
        return _measure(registry, accepted) if accepted else None
    kept = [place for place, found in enumerate(batch) if _is_one_person(found, people.labels[place])]
    if len(kept) < len(batch):
        batch = [batch[place] for place in kept]
        people = People(people.pixels[kept], people.labels[kept], [people.images[place] for place in kept])
    if not batch:
        return None
    rows = [
        job.row(number + 1 if crop.box else None, thumbnail=crop.thumbnail(), box=crop.box, grey=grey)
        for (job, number, crop), grey in zip(batch, people.monochrome.tolist(), strict=True)
    ]
    return to_table(rows, to_columns(registry, people, pipeline.measure(registry, people)))


def _refusal(registry: Registry, crop: Crop) -> str | None:
    try:
        pipeline.parse_people(registry, [crop])
    except ImageError as error:
        return str(error)
    return None


def _is_one_person(found: Found, labels: np.ndarray) -> bool:
    job, _, crop = found
    if crop.box or job.detected or job.source.reading.detect is not None:
        return True
    if not detection.is_scene(crop, labels):
        job.is_unchecked_photo = job.detected is None and detection.is_photo_sized(crop.image)
        return True
    if job.detected is None:
        job.problem = LOOKS_LIKE_A_SCENE
    return False
