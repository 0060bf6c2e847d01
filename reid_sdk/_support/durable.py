"""Writing that outlasts a power cut."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def sync(paths: Collection[Path]) -> None:
    """Send these files to the disk, and their names in their folders."""
    for path in paths:
        _flush(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    sync_folders({path.parent for path in paths})


def sync_folders(folders: Collection[Path]) -> None:
    if os.name != "nt":  # Windows cannot open a folder, and needs no such step
        for folder in folders:
            _flush(folder, os.O_RDONLY)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Readers see the old content or the new, whenever the writer dies. Only one writer may use it at a time."""
    draft = path.with_suffix(".draft")
    with open(draft, "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folders([path.parent])


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def remove(paths: Collection[Path]) -> None:
    for path in paths:
        path.unlink()
    sync_folders({path.parent for path in paths})
