"""Tells pictures and videos from each other, and from other files."""

import os

_PICTURES = frozenset("jpg jpeg jpe jfif png webp bmp tif tiff gif heic heif avif ppm pgm".split())  # noqa: SIM905
_VIDEOS = frozenset("mp4 m4v mov avi mkv webm mpg mpeg wmv flv ts mts m2ts 3gp".split())  # noqa: SIM905
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"GIF8")


def _extension(path: str) -> str:
    return path.rpartition(".")[2].lower()


def is_video(path: str) -> bool:
    return _extension(path) in _VIDEOS


def is_media(path: str) -> bool:
    return _extension(path) in _PICTURES or is_video(path) or _is_misnamed_picture(path)


def _is_misnamed_picture(path: str) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        start = file.read(12)
    return start.startswith(_SIGNATURES) or start[8:] in (b"WEBP", b"heic")
