"""Finds the pictures and videos among the paths that a user gives."""

import os
import re
import stat
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import PurePath

from reid_sdk.errors import ImageError
from reid_sdk.media.images import PathLike
from reid_sdk.media.kinds import is_media

Unreadable = Callable[[str, str], None]
"""Is told a folder that cannot be listed, and why."""
# Where desktops and file servers keep deleted files, older versions and previews. Hidden folders are passed over too.
_CLUTTER = re.compile(
    r"[#@$]recycle(\.bin)?|recycler|recycled|#snapshot|@recently-snapshot|~snapshot|@eadir|@__thumb|__macosx"
    r"|network trash folder|system volume information|lost\+found",
    re.IGNORECASE,
)


def canonical(path: PathLike) -> str:
    """Absolute, and the same by whichever linked folder it is reached. A linked file keeps its own name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.fspath(path).rstrip(os.sep))
    return os.path.join(os.path.realpath(folder), name)


def stamp(path: str) -> str:
    """The file's size and time, which change when it does."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise ImageError(error.strerror or str(error)) from error
    if not stat.S_ISREG(status.st_mode):
        raise ImageError("it is not a regular file")
    return f"{status.st_size}:{status.st_mtime_ns}"


def size_in(stamp: str) -> str:
    return stamp.partition(":")[0]


def is_under_any(path: str, roots: Container[str]) -> bool:
    """Whether the path, or a folder above it, is one of the roots."""
    while path not in roots:
        if path == (path := os.path.dirname(path)):
            return False
    return True


def is_excluded(route: str, patterns: Sequence[str]) -> bool:
    """A pattern is a name, a glob or a path, and is matched from the right, as in `*.gif` or `old/*`."""
    return any(
        PurePath(route).match(pattern) or (os.sep in pattern and os.path.realpath(pattern) == route)
        for pattern in patterns
    )


def folders_in(
    root: str, unreadable: Unreadable, exclude: Sequence[str] = ()
) -> Iterator[tuple[str, str, list[os.DirEntry[str]]]]:
    """Each folder at any depth, once and in name order: its real path, the route that led to it, and its files."""
    pending, visited = [(root, root)], set()
    while pending:
        folder, route = pending.pop()
        if folder in visited:
            continue
        visited.add(folder)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            unreadable(folder, error.strerror or str(error))
            continue
        inner, others = [], []
        for entry in entries:
            if entry.name.startswith(".") or (exclude and is_excluded(os.path.join(route, entry.name), exclude)):
                continue
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):  # is_dir raises on a looped link
                others.append(entry)
            elif not _CLUTTER.fullmatch(entry.name):
                inner.append((os.path.realpath(entry), os.path.join(route, entry.name)))
        yield folder, route, others
        pending += reversed(inner)


def routes_in(root: str, unreadable: Unreadable, exclude: Sequence[str] = ()) -> Iterator[tuple[str, str | None]]:
    """Each picture and video, with the route to it if that led through a linked folder."""
    for folder, route, entries in folders_in(root, unreadable, exclude):
        for entry in entries:
            if is_media(entry.path):
                yield entry.path, None if route == folder else os.path.join(route, entry.name)


def media_in(root: str, unreadable: Unreadable) -> Iterator[str]:
    return (path for path, _ in routes_in(root, unreadable))


def check_any_media(paths: Sequence[PathLike]) -> None:
    for path in paths:
        if os.path.isfile(path) or (os.path.isdir(path) and any(media_in(canonical(path), lambda *_: None))):
            return
    if absent := [path for path in paths if not os.path.exists(path)]:
        raise ImageError(f"There is no file or folder {absent[0]}.")
    raise ImageError(f"Found no images or videos in {', '.join(map(str, paths))}.")
