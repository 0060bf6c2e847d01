"""The pictures of one stored person: their thumbnail, its regions, and the frame that it was cut from."""

from collections.abc import Sequence

import cv2
import numpy as np

from reid_sdk.errors import ImageError
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.writing.recropping import is_unchanged
from reid_sdk.media import images, video
from reid_sdk.media.crops import Box

_BOX_COLOUR = (250, 204, 21)


def thumbnail(snapshot: Snapshot, person: str) -> bytes:
    return thumbnails(snapshot, [person])[0]


def thumbnails(snapshot: Snapshot, people: Sequence[str]) -> list[bytes]:
    return list(snapshot.take(list(map(snapshot.row_of, people)), "thumbnail")[0].to_pylist())


def parsing(snapshot: Snapshot, person: str) -> Parsing:
    picture, labels = snapshot.take([snapshot.row_of(person)], "thumbnail", snapshot.labels_column).columns
    return Parsing.stored(picture[0].as_py(), labels[0].as_py(), snapshot.registry.regions)


def available_source(snapshot: Snapshot, person: str) -> Source:
    source = snapshot.source_of(person)
    if not source.path or not is_unchanged(source.path, source.stamp, source.content):
        raise ImageError(
            f"The source of {person} is not on this machine, or has changed since it was indexed. "
            "If it has moved, index its new place."
        )
    return source


def frame(snapshot: Snapshot, person: str) -> np.ndarray:
    source = available_source(snapshot, person)
    time = snapshot.people["time"][snapshot.row_of(person)].as_py()
    return (
        images.load(str(source.path)) if time is None else video.frame_at(str(source.path), time, source.reading.rotate)
    )


def draw_box(pixels: np.ndarray, box: Box) -> None:
    cv2.rectangle(pixels, box[:2], box[2:], _BOX_COLOUR, max(len(pixels) // 200, 2))


def boxed_frame(snapshot: Snapshot, person: str) -> np.ndarray:
    pixels = np.array(frame(snapshot, person))
    if box := snapshot.people["box"][snapshot.row_of(person)].as_py():
        draw_box(pixels, box)
    return pixels
