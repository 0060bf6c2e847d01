"""Answers queries from one snapshot of a gallery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reid_sdk.errors import QueryError
from reid_sdk.extraction.photos import Photo, features_of
from reid_sdk.gallery.match import Match
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.photos import Photos, photo_keys, photos_of, stored_photos
from reid_sdk.scoring.ranking import Ranking, best_first, photo_rows, rank


@dataclass(frozen=True)
class Filters:
    cameras: Sequence[str]
    where: Mapping[str, Any]
    after: float | None
    before: float | None
    min_score: float


def _photos(snapshot: Snapshot, images: Sequence[Photo], cameras: Sequence[str | None]) -> Photos:
    features = features_of(snapshot.registry, images, photo_keys(snapshot.registry), snapshot.threads)
    return photos_of(snapshot.candidates, features, [camera or NO_CAMERA for camera in cameras])


def _rank(snapshot: Snapshot, query: Query, rerank: bool, allowed: np.ndarray | None, threads: int) -> Ranking:
    photos = [_photos(snapshot, [image], [query.camera]) for image in query.images]
    photos += [stored_photos(snapshot.candidates, np.array([snapshot.row_of(person)])) for person in query.like]
    text = None if photos and not (query.text or "").strip() else query.text
    look_alikes = None if text is None else snapshot.look_alikes
    return rank(
        snapshot.candidates, text, photos, look_alikes=look_alikes, rerank=rerank, allowed=allowed, threads=threads
    )


def search(snapshot: Snapshot, query: Query, top: int, rerank: bool, filters: Filters, threads: int) -> list[Match]:
    if top < 1:
        raise QueryError(f"top must be 1 or more, not {top}.")
    if not 0 <= filters.min_score <= 1:
        raise QueryError(f"The least score must be between 0 and 1, not {filters.min_score}.")
    allowed = snapshot.allowed(filters.cameras, filters.where, filters.after, filters.before)
    ranking = _rank(snapshot, query, rerank, allowed, threads)
    scores = ranking.scores if allowed is None else np.where(allowed, ranking.scores, -1)
    best = _best_per_track(scores, snapshot.tracks, top)
    best = best[scores[best].astype(float) >= filters.min_score]
    matches = []
    for place, (row, fields) in enumerate(zip(best.tolist(), snapshot.fields(best), strict=True), 1):
        match = Match.model_construct(rank=place, score=float(scores[row]), **fields)
        match._explain = partial(ranking.explain, row, snapshot.describe)
        matches.append(match)
    return matches


def _best_per_track(scores: np.ndarray, tracks: np.ndarray | None, top: int) -> np.ndarray:
    if tracks is None:
        return best_first(scores, top)
    from reid_sdk.gallery.writing.tracking import CROPS_PER_TRACK

    best = best_first(scores, top * CROPS_PER_TRACK)
    return best[np.sort(np.unique(tracks[best], return_index=True)[1])][:top]


def score_matrix(snapshot: Snapshot, queries: Sequence[Query], rerank: bool, threads: int) -> np.ndarray:
    if not all(isinstance(query, Query) for query in queries):
        raise QueryError("score_matrix takes a list of Query objects.")
    scores = np.empty((len(queries), snapshot.size), np.float32)
    single = [row for row, query in enumerate(queries) if len(query.images) == 1 and not query.text and not query.like]
    if single:
        people = [queries[row].images[0] for row in single]
        start = 0
        for block in photo_rows(_photos(snapshot, people, [queries[row].camera for row in single]), rerank, threads):
            scores[single[start : (start := start + len(block))]] = block
    for row in set(range(len(queries))) - set(single):
        scores[row] = _rank(snapshot, queries[row], rerank, None, threads).scores
    return scores
