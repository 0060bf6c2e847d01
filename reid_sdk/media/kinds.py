"""Tells pictures and videos from each other, and from other files: by name if it is a usual one, else by content."""

import os
import re
from typing import Literal

from PIL import Image

from reid_sdk.media.images import open_picture

_PICTURES = frozenset("jpg jpeg jpe jfif png webp bmp tif tiff gif heic heif avif ppm pgm".split())  # noqa: SIM905
_VIDEOS = frozenset(
    "mp4 m4v mov avi mkv webm mpg mpeg wmv flv ts mts m2ts 3gp ogv mxf dv "  # noqa: SIM905
    "dav ifv h264 264 h265 265 hevc mjpeg mjpg".split()
)
_SOUNDS = frozenset({"m4a", "m4b", "mka", "weba", "wma"})  # in the same containers as video
_VIDEO_START = re.compile(
    rb"""
      ....(ftyp(?!M4A|M4B|crx|avi[fs]|hei|hev|m[is]f1)|moov|moof|styp|mdat\0|wide\0)  # MP4 and QuickTime
    | \x1a\x45\xdf\xa3 | RIFF....AVI | FLV\x01 | \x30\x26\xb2\x75 | DKIF  # Matroska, AVI, Flash, ASF and IVF
    | (G[\x00-\x1f\x40-\x5f].{186}){5} | (....G[\x00-\x1f\x40-\x5f].{186}){5}  # transport streams
    | \0\0\x01[\xb0\xb3\xba]  # MPEG
    | \0?\0\0\x01([\x09\x27\x47\x67]|[\x40\x46]\x01)  # raw H.264 and H.265
    | DHAV | DAHUA | IMKH  # recorders by Dahua and Hikvision
    """,
    re.VERBOSE | re.DOTALL,
)


def is_video(path: str) -> bool:
    return _kind(path) == "video"


def is_media(path: str) -> bool:
    return _kind(path) is not None


def _kind(path: str) -> Literal["picture", "video"] | None:
    extension = path.rpartition(".")[2].lower()
    if extension in _PICTURES:
        return "picture"
    if extension in _VIDEOS:
        return "video"
    if extension in _SOUNDS or not os.path.isfile(path):  # opening a pipe would wait for ever
        return None
    try:
        with open(path, "rb") as file:
            if _VIDEO_START.match(file.read(1024)):
                return "video"
            file.seek(0)
            open_picture(file)
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        return "picture"  # to be refused by name
    except Exception:  # Pillow's readers fail in many ways on files that are not theirs
        return None
    return "picture"
