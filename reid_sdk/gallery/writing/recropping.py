"""Cuts stored people from their sources again, so that new models see what a fresh index would."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

import cv2
import numpy as np

from reid_sdk._support.digests import digest, file_digest
from reid_sdk.errors import ReidError
from reid_sdk.gallery.storage.rows import Row
from reid_sdk.gallery.storage.sources import Reading
from reid_sdk.media import files, images, video
from reid_sdk.media.crops import DECODED_SIDE, Crop, cut

COLUMNS = ("thumbnail", "path", "stamp", "content", "reading", "box", "time")
_SAME_PICTURE = 20  # the mean difference in levels, at 8 x 16 pixels, that compression and colour profiles can explain


def is_unchanged(path: str, stamp: str | None, content: str | None) -> bool:
    """Whether the file that was indexed is still at this path."""
    try:
        now, then = files.stamp(path), (stamp or "").partition(" ")[0]
        return now == then or (files.size_in(then) in ("", files.size_in(now)) and file_digest(path) == content)
    except ReidError, OSError:
        return False


def crops_of(people: Sequence[Row]) -> list[Crop]:
    """From the source where it is there and unchanged, and otherwise from the thumbnail."""
    return [
        crop for _, rows in groupby(people, lambda row: (row["path"], row["reading"])) for crop in _of_file(list(rows))
    ]


def _of_file(rows: list[Row]) -> list[Crop]:
    first, path = rows[0], rows[0]["path"] and os.fsdecode(rows[0]["path"])
    crops = [Crop(images.decode(row["thumbnail"]), path, row["box"] and tuple(row["box"])) for row in rows]
    if path and digest(first["thumbnail"]) != first["content"] and is_unchanged(path, first["stamp"], first["content"]):
        with suppress(ReidError):
            for place, crop in _from_source(path, rows):
                # Boxes and times from an earlier version, which read some videos differently, may point elsewhere.
                if crop and _shows_the_same(crop, crops[place]):
                    crops[place] = crop.shrunk()
    return crops


def _from_source(path: str, rows: list[Row]) -> Iterator[tuple[int, Crop | None]]:
    if rows[0]["time"] is not None:
        order = sorted(range(len(rows)), key=lambda place: rows[place]["time"])
        frames = video.frames_at(
            path, [rows[place]["time"] for place in order], Reading.parse(rows[0]["reading"]).rotate
        )
        for place, frame in zip(order, frames, strict=True):
            yield place, cut(frame, [rows[place]["box"]], path)[0]
    elif rows[0]["box"]:
        yield from enumerate(cut(images.load(path), [row["box"] or (0, 0, 0, 0) for row in rows], path))
    else:
        picture = images.load(path, at_least=DECODED_SIDE)
        yield from ((place, Crop(picture, path)) for place, row in enumerate(rows) if not row["box"])


def _shows_the_same(first: Crop, second: Crop) -> bool:
    small = [cv2.resize(crop.pixels, (8, 16), interpolation=cv2.INTER_AREA) for crop in (first, second)]
    return bool(np.mean(cv2.absdiff(*small)) < _SAME_PICTURE)
