"""Keeps a gallery current while a recorder writes into its folders."""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from reid_sdk.errors import ImageError, ReidError
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.gallery.query import as_list
from reid_sdk.gallery.writing.report import AddReport
from reid_sdk.gallery.writing.request import Request
from reid_sdk.gallery.writing.survey import Survey
from reid_sdk.media import files
from reid_sdk.media.images import PathLike

_log = logging.getLogger(__name__)
_LOOK_ANYWAY_SECONDS = 10  # network drives, and drives that come back, send no events
_RETENTION_SECONDS = 600
_RESTS_PER_SCAN = 20  # a recorder that writes all the time must not keep us scanning all the time


def watch(
    gallery: Gallery,
    folders: PathLike | Sequence[PathLike],
    *,
    retention: timedelta | None = None,
    settle: float = 5.0,
    stop: threading.Event | None = None,
    exclude: str | Sequence[str] = (),
    **options: Any,
) -> Iterator[AddReport]:
    """Index each file once it has not changed for `settle` seconds, and yield each report, until `stop` is set.

    With `retention`, people who were added longer ago than that are forgotten. `options` are those of `Gallery.add`.
    """
    stop, request = stop or threading.Event(), Request(as_list(folders), exclude=list(map(os.fspath, as_list(exclude))))
    if file := next(filter(os.path.isfile, request.items), None):
        raise ReidError(f"Only folders can be watched, and {file} is a file.")
    changes, retained_at = _Changes(request, gallery.paths, settle), -float("inf")
    while not stop.is_set():
        started = time.monotonic()
        finished, deleted = changes.look()
        rest = _RESTS_PER_SCAN * (time.monotonic() - started)
        if paths := finished + (deleted if options.get("prune") else []):
            with suppress(ImageError):  # nothing among them could be used, and each has been named already
                yield gallery.add(paths, **options)
        if retention is not None and started - retained_at >= min(retention.total_seconds() / 10, _RETENTION_SECONDS):
            retained_at = started
            if count := gallery.forget(older_than=retention):
                _log.info("Forgot %d people who were past the retention period.", count)
        stop.wait(max(rest, settle / 5))
        if not paths and not changes.are_pending:
            _wait_for_change(changes.present, stop, retention)


class _Changes:
    def __init__(self, request: Request, stored: Sequence[str | None], settle: float) -> None:
        self._request, self._settle = request, settle
        self._roots = {files.canonical(folder) for folder in request.items}
        self.present = set(self._roots)
        self._handed = {path: "" for path in stored if path and files.is_under_any(path, self._roots)}
        self._waiting: dict[str, tuple[str, float]] = {}

    @property
    def are_pending(self) -> bool:
        return bool(self._waiting)

    def look(self) -> tuple[list[str], list[str]]:
        """The files that have been finished since the last look, and those that have gone."""
        found, now = Survey.of(self._request).files, time.monotonic()
        self._tell_of_drives()
        changed = {path: file.stamp for path, file in found.items() if file.stamp not in ("", self._handed.get(path))}
        self._waiting = {
            path: seen if (seen := self._waiting.get(path)) and seen[0] == stamp else (stamp, now)
            for path, stamp in changed.items()
        }
        finished = [path for path, (_, since) in self._waiting.items() if now - since >= self._settle]
        self._handed |= {path: self._waiting.pop(path)[0] for path in finished}
        # A file that has only moved must be followed before its old place is taken for a deletion.
        arriving = {files.size_in(stamp) for stamp, _ in self._waiting.values()}
        deleted = [
            path
            for path, stamp in self._handed.items()
            if path not in found and not (files.size_in(stamp) in arriving if stamp else arriving and not finished)
        ]
        for path in deleted:
            del self._handed[path]
        return finished, deleted

    def _tell_of_drives(self) -> None:
        present = set(filter(os.path.isdir, self._roots))
        for root in present ^ self.present:
            _log.warning("%s is back." if root in present else "%s is not there. Its people are kept meanwhile.", root)
        self.present = present


def _wait_for_change(folders: set[str], stop: threading.Event, retention: timedelta | None) -> None:
    import watchfiles

    patience = min(_LOOK_ANYWAY_SECONDS, retention.total_seconds() if retention else _LOOK_ANYWAY_SECONDS)
    try:
        events = watchfiles.watch(
            *folders, stop_event=stop, debounce=200, rust_timeout=int(1000 * patience), yield_on_timeout=True
        )
        next(events, None)
    except OSError, RuntimeError:  # it has just gone, or is too large to watch
        stop.wait(patience)
