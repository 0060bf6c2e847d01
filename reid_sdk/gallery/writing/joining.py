"""Joins the two tracks of somebody who is in view when a recorder ends one file and begins the next."""

import math
import os
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import cv2
import numpy as np
import pyarrow.compute as pc

from reid_sdk.errors import ImageError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.sources import Join, Source
from reid_sdk.gallery.storage.transaction import rows_of
from reid_sdk.gallery.writing.video_jobs import SAME_PERSON
from reid_sdk.media import video
from reid_sdk.scoring.comparison import similarity_matrix

_AT_THE_CUT = 1.5  # seconds from the end or the start of a file
_LONGEST_GAP = 3.0  # seconds between two files, by times that names give only to the second
_CHANGED_LEVELS, _MOST_CHANGED = 30, 0.2  # between the frames on either side of a cut


def join_across_files(snapshot: Snapshot, just_read: Collection[str]) -> None:
    """`just_read` are the keys of the videos whose tracks are new."""
    joins: dict[str, list[Join]] = {}
    for earlier, later in _consecutive(snapshot.logged):
        if earlier.source in just_read or later.source in just_read:
            joins.setdefault(later.source, []).extend(_joins(snapshot, earlier, later))
    changed = []
    for source in snapshot.logged:
        kept = [join for join in source.log.joins if join.source not in just_read and source.source not in joins]
        if (now := (*kept, *joins.get(source.source, ()))) != source.log.joins:
            changed.append(replace(source, log=replace(source.log, joins=now)))
    if changed:
        with snapshot.store.transaction() as transaction:
            transaction.log(changed)


def _consecutive(sources: list[Source]) -> Iterator[tuple[Source, Source]]:
    """A recorder names its files alike but for their digits, and begins each as the last one ends."""
    series = defaultdict(list)
    for source in sorted(sources, key=lambda source: _in_natural_order(str(source.path))):
        if source.log.duration and source.log.resume_at is None:
            folder, name = os.path.split(str(source.path))
            place = source.camera or re.sub(r"\d+", "0", folder)
            series[place, None if source.camera and source.began else re.sub(r"\d+", "0", name)].append(source)
    for files in series.values():
        if all(source.camera and source.began for source in files):
            files.sort(key=_began)
        for earlier, later in pairwise(files):
            is_timed = earlier.began and later.began
            if not is_timed or abs(_began(later) - _began(earlier) - (earlier.log.duration or 0)) <= _LONGEST_GAP:
                yield earlier, later


def _in_natural_order(path: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def _began(source: Source) -> float:
    return datetime.fromisoformat(str(source.began)).timestamp()


def _joins(snapshot: Snapshot, earlier: Source, later: Source) -> Iterator[Join]:
    leaving = _tracks(snapshot, earlier, pc.field("end") >= (earlier.log.duration or 0) - _AT_THE_CUT)
    arriving = _tracks(snapshot, later, pc.field("start") <= _AT_THE_CUT) if leaving else {}
    if not arriving or not _show_one_view(earlier, later):
        return
    likeness = {
        (old, new): float(similarity_matrix(snapshot.registry, leaving[old], arriving[new]).max())
        for old in leaving
        for new in arriving
    }
    for (old, new), score in sorted(likeness.items(), key=lambda item: -item[1]):
        if score >= SAME_PERSON and old in leaving and new in arriving:
            del leaving[old], arriving[new]
            yield Join(new, earlier.source, old)


def _tracks(snapshot: Snapshot, source: Source, condition: pc.Expression) -> dict[int, list[Descriptor]]:
    tracks = defaultdict(list)
    if source.people:
        with snapshot.store.reading():
            people = snapshot.dataset.to_table(filter=rows_of([source.source]))
        for row in people.filter(condition).to_pylist():
            columns = {name: row[name] for name in snapshot.registry.columns}
            tracks[row["track"]].append(Descriptor(columns=columns, thumbnail=row["thumbnail"]))
    return tracks


def _show_one_view(earlier: Source, later: Source) -> bool:
    """Whether the first frame of one file could follow the last frame of the other."""
    try:
        near_end = max((earlier.log.duration or 0) - _AT_THE_CUT, 0)
        ending = deque(video.frames_between(str(earlier.path), near_end, math.inf, earlier.reading.rotate), maxlen=1)
        frames = [*(frame.pixels for frame in ending), video.frame_at(str(later.path), 0, later.reading.rotate)]
    except ImageError:
        return False
    last, first = (cv2.resize(pixels, (64, 64), interpolation=cv2.INTER_AREA) for pixels in (frames[0], frames[-1]))
    changed = float(np.mean(cv2.absdiff(last, first).max(axis=2) > _CHANGED_LEVELS))
    return bool(ending) and changed < _MOST_CHANGED
