"""Finds the pictures and videos among the paths that a user gives."""

import os
import stat
from collections.abc import Callable, Container, Iterator

from reid_sdk.errors import ImageError
from reid_sdk.images import PathLike

_PICTURES = frozenset("jpg jpeg jpe jfif png webp bmp tif tiff gif heic heif avif ppm pgm".split())  # noqa: SIM905
_VIDEOS = frozenset("mp4 m4v mov avi mkv webm mpg mpeg wmv flv ts mts m2ts 3gp".split())  # noqa: SIM905
_CLUTTER_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN"})
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"GIF8")


def _extension(path: str) -> str:
    return path.rpartition(".")[2].lower()


def is_video(path: str) -> bool:
    return _extension(path) in _VIDEOS


def canonical(path: PathLike) -> str:
    """Absolute, and the same by whichever linked folder it is reached. A linked file keeps its own name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.fspath(path))
    return os.path.join(os.path.realpath(folder), name)


def stamp(path: str) -> str:
    """Changes when the file does."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise ImageError(error.strerror or str(error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise ImageError("it is not a regular file")
    return f"{status.st_size}:{status.st_mtime_ns}"


def is_under_any(path: str, roots: Container[str]) -> bool:
    """Whether the path, or a folder above it, is one of the roots."""
    while path not in roots:
        if path == (path := os.path.dirname(path)):
            return False
    return True


def media_in(folder: str, unreadable: Callable[[str, str], None]) -> Iterator[str]:
    """Pictures and videos at any depth, in name order. Hidden files and clutter are passed over."""
    pending, visited = [folder], set()
    while pending:
        if (current := pending.pop()) in visited:
            continue
        visited.add(current)
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            unreadable(current, error.strerror or str(error))
            continue
        inner = []
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _CLUTTER_FOLDERS:
                continue
            path, extension = entry.path, _extension(entry.name)
            if os.path.isdir(path) if entry.is_symlink() else entry.is_dir():  # is_dir raises on a link to itself
                inner.append(os.path.realpath(path))
            elif extension in _PICTURES or extension in _VIDEOS or _is_misnamed_picture(path):
                yield path
        pending += reversed(inner)


def _is_misnamed_picture(path: str) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        start = file.read(12)
    return start.startswith(_SIGNATURES) or start[8:] in (b"WEBP", b"heic")
