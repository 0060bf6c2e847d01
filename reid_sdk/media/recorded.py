"""When a picture was taken or a recording began, by the file's own word. A modification time is never used."""

import io
import os
import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from PIL import ExifTags

from reid_sdk.media import images
from reid_sdk.media.crops import is_bare_jpeg
from reid_sdk.media.video import Facts

GIVEN, CONTAINER, EXIF, FILE_NAME = "given", "container", "EXIF", "file name"
# The year comes first, which is the one order that cannot be misread: 20260301_140000, 2026-03-01 at 2.00.00 PM.
_IN_NAME = re.compile(
    r"(?<!\d)(?P<year>20\d\d)(?P<mark>[-_.]?)(?P<month>[01]\d)(?P=mark)(?P<day>[0-3]\d)(?:[-_T ]{0,3}| at )"
    r"(?P<hour>[0-2]\d|(?<= at )\d)[-_.:h]?(?P<minute>[0-5]\d)[-_.:m]?(?P<second>[0-5]\d)(?:[.,]?\d{3})?(?!\d)"
    r"(?:\s?(?P<half>[AP]M)(?![a-z])|(?P<zone>(?:Z|_?UTC)(?![a-z])|\+[01]\d:?[0-5]\d(?!\d)))?",
    re.IGNORECASE,
)


class Began(NamedTuple):
    """`time` has a zone only if the file states one. `told_by` says where it was read."""

    time: datetime
    told_by: str


def from_name(path: str) -> Began | None:
    if not (found := _IN_NAME.search(os.path.basename(path))):
        return None
    hour = int(found["hour"])
    if half := found["half"]:
        hour = hour % 12 + 12 * (half.upper() == "PM")
    zone = found["zone"] or ""
    text = "{year}-{month}-{day}T{0:02}:{minute}:{second}".format(hour, **found.groupdict())
    with suppress(ValueError):  # digits that only look like a date
        return Began(datetime.fromisoformat(text + (zone if zone[:1] in ("", "+") else "Z")), FILE_NAME)
    return None


def from_container(facts: Facts) -> Began | None:
    return Began(facts.created, CONTAINER) if facts.created else None


def from_exif(data: bytes) -> Began | None:
    if is_bare_jpeg(data) or (data.startswith(b"\x89PNG") and b"eXIf" not in data):  # Pillow would decode it to look
        return None
    try:
        tags = images.open_picture(io.BytesIO(data)).getexif().get_ifd(ExifTags.IFD.Exif)
    except images.DAMAGE:
        return None
    for time, offset in (
        (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal),
        (ExifTags.Base.DateTimeDigitized, ExifTags.Base.OffsetTimeDigitized),
    ):
        text = str(tags.get(time, "")).strip("\0 ").replace(":", "-", 2)
        # A camera whose clock or zone was never set writes zeros or blanks.
        for zone in (str(tags.get(offset, "")).strip("\0 "), ""):
            with suppress(ValueError):
                return Began(datetime.fromisoformat(text + zone), EXIF)
    return None
