"""Counts the people in a video who were found but cannot be described."""

import numpy as np

from reid_sdk.core.boxes import grown, shared_areas, sizes
from reid_sdk.extraction.windows import too_small_note
from reid_sdk.gallery.writing.sightings import Sighting
from reid_sdk.media.recording import Report

_REMEMBERED_SECONDS = 60


class TooSmall:
    """Someone near another of a moment ago is not counted again."""

    def __init__(self) -> None:
        self._count, self._first, self._last = 0, 0.0, 0.0
        self._recent = np.zeros((0, 5))  # places, with their times

    def see(self, sighting: Sighting) -> None:
        if not len(places := sighting.too_small):
            return
        self._first, self._last = self._first if self._count else sighting.time, sighting.time
        recent = self._recent[sighting.time - self._recent[:, 4] <= _REMEMBERED_SECONDS]
        near = shared_areas(grown(places, 2 * sizes(places)[:, 1]), recent) > 0
        self._count += int((~near.any(axis=1)).sum())
        self._recent = np.vstack([recent[~near.any(axis=0)], np.insert(places, 4, sighting.time, axis=1)])

    def tell(self, report: Report) -> None:
        if self._count:
            report(f"{too_small_note(self._count)}, between {self._first:.1f} s and {self._last:.1f} s")
