"""The arguments of `Gallery.add`, checked and spread over its items."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from reid_sdk.errors import ReidError
from reid_sdk.gallery.writing.report import FootageProgress
from reid_sdk.media.crops import box_rows


@dataclass(frozen=True)
class Wish:
    """What the user said about one item. None leaves a stored source as it is."""

    name: str | None = None
    camera: str | None = None
    metadata: str | None = None
    boxes: tuple[tuple[float, ...], ...] | None = None
    start: datetime | None = None


@dataclass
class Request:
    items: list[Any]
    ids: Sequence[str] | None = None
    metadata: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None
    camera: str | Sequence[str] | None = None
    camera_pattern: str | None = None
    boxes: Sequence[Any] | None = None
    start: datetime | Sequence[datetime | None] | None = None
    detect: bool | None = None
    fps: float | None = None
    rotate: int | None = None
    exclude: Sequence[str] = ()
    prune: bool = False
    restore: bool = False
    ray: str | None = None
    footage: FootageProgress | None = None
    processes: bool = False

    def __post_init__(self) -> None:
        try:
            self.pattern = re.compile(self.camera_pattern) if self.camera_pattern else None
        except re.error as error:
            raise ReidError(
                f"The camera pattern {self.camera_pattern!r} is not a regular expression: {error}."
            ) from error
        if self.fps is not None and not 0 < self.fps <= 1000:
            raise ReidError(f"fps must be above 0 and at most 1000, not {self.fps}.")
        if self.rotate not in (None, 0, 90, 180, 270):
            raise ReidError(f"rotate must be 0, 90, 180 or 270 degrees clockwise, not {self.rotate}.")
        if not all(pattern.strip("./") for pattern in self.exclude):
            raise ReidError("A pattern to exclude must name something, as in 'old' or '*.gif'.")
        self.wishes = list(
            map(
                Wish,
                map(_text, self._per_item("ids", [self.ids] if isinstance(self.ids, str) else self.ids)),
                map(_text, self._per_item("camera", self.camera)),
                map(_json, self._per_item("metadata", self.metadata)),
                map(_boxes, self._per_item("boxes", self.boxes)),
                map(_start, self._per_item("start", self.start)),
                strict=True,
            )
        )
        names = [wish.name for wish in self.wishes if wish.name is not None]
        if len(set(names)) < len(names):
            raise ReidError("Each id may be given only once.")
        self._check_single_sources()

    def _per_item(self, name: str, value: Any) -> list[Any]:
        if value is None or isinstance(value, str | int | Mapping | datetime):
            return [value] * len(self.items)
        if len(value) != len(self.items):
            raise ReidError(f"There are {len(self.items)} items, but {len(value)} values of {name}.")
        return list(value)

    def _check_single_sources(self) -> None:
        paths = [item for item in self.items if isinstance(item, str | os.PathLike)]
        if isinstance(self.start, datetime) and len(paths) > 1:
            raise ReidError(f"A start time goes with one file, but {len(paths)} were given. Index each on its own.")
        for name, value in {"ids": self.ids, "boxes": self.boxes, "start times": self.start}.items():
            if value is not None and (folder := next(filter(os.path.isdir, paths), None)):
                raise ReidError(f"{name} go with single files, but {folder} is a folder.")

    def camera_in(self, path: str, route: str | None) -> str | None:
        """What the camera pattern finds in a file's name, or else in its path, or in the links that led to it."""
        places = (os.path.basename(path), path, route or "") if self.pattern else ()
        if self.pattern and (found := next(filter(None, map(self.pattern.search, places)), None)):
            return str(found[1 if self.pattern.groups else 0] or "").encode(errors="replace").decode() or None
        return None


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _boxes(boxes: Any) -> tuple[tuple[float, ...], ...] | None:
    return None if boxes is None else tuple(map(tuple, box_rows(boxes).tolist()))


def _start(start: object) -> datetime | None:
    if not isinstance(start, datetime | None):
        raise ReidError(f"start must be a datetime, not {start!r}.")
    return start


def _json(metadata: object) -> str | None:
    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise TypeError(f"{type(value).__name__} is not a JSON type")

    try:
        if not isinstance(metadata, Mapping | None):
            raise TypeError(f"{type(metadata).__name__} is not a mapping")
        return json.dumps(dict(metadata), default=plain, allow_nan=False) if metadata else None
    except (TypeError, ValueError) as error:
        raise ReidError(f"Metadata must be a mapping that JSON can hold: {error}.") from error
