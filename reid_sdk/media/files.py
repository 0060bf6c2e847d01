"""Finds the pictures and videos among the paths that a user gives."""

import os
import stat
from collections.abc import Callable, Container, Iterator

from reid_sdk.errors import ImageError
from reid_sdk.media.images import PathLike
from reid_sdk.media.kinds import is_media

_CLUTTER_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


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
            path = entry.path
            if os.path.isdir(path) if entry.is_symlink() else entry.is_dir():  # is_dir raises on a link to itself
                inner.append(os.path.realpath(path))
            elif is_media(path):
                yield path
        pending += reversed(inner)
