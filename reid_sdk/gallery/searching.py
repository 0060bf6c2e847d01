"""Answers queries from one snapshot of a gallery."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from reid_sdk.core.vectors import Key
from reid_sdk.errors import QueryError, UnknownPersonError
from reid_sdk.extraction.photos import Photo, features_of, is_grey, loaded
from reid_sdk.gallery.filters import Filters, Selection, select
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Match, Matches
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.explanation import Explanation
from reid_sdk.scoring.photos import Photos, photo_keys, photos_of, stored_photos
from reid_sdk.scoring.ranking import Ranking, best_first, photo_rows, rank

_CROPS_LOOKED_AT = 4  # for each result, at first
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    query: Query
    filters: Filters
    top: int
    rerank: bool
    min_score: float

    def __post_init__(self) -> None:
        if self.top < 1:
            raise QueryError(f"top must be 1 or more, not {self.top}.")
        if not 0 <= self.min_score <= 1:
            raise QueryError(f"The least score must be between 0 and 1, not {self.min_score}.")


def search(latest: Latest, asked: Search) -> Matches:
    query = asked.query.model_copy(update={"images": list(map(loaded, asked.query.images))})

    def run(snapshot: Snapshot) -> Matches:
        selection = select(snapshot, asked.filters)
        if query.is_empty and asked.filters:
            return _listing(snapshot, selection, asked.top)
        ranking = ranking_of(snapshot, query, asked.rerank, selection.allowed)
        scores = ranking.scores if selection.allowed is None else np.where(selection.allowed, ranking.scores, -1)
        best = _best_per_track(scores, snapshot.tracks, asked.top)
        best = best[scores[best].astype(float) >= asked.min_score]
        matches = as_matches(snapshot, best, scores, partial(explain, latest, snapshot, ranking))
        return Matches(matches, [*selection.notes, *_grey_notes(snapshot, query, selection)], selection.untimed)

    matches = latest.read(run)
    for note in matches.notes:
        _log.warning(note)
    return matches


def as_matches(
    snapshot: Snapshot, rows: np.ndarray, scores: np.ndarray, explanation_of: Callable[[int], Explanation]
) -> list[Match]:
    matches = []
    for place, (row, fields) in enumerate(zip(rows.tolist(), snapshot.fields(rows), strict=True), 1):
        match = Match.model_construct(rank=place, score=float(scores[row]), **fields)
        match._explain = partial(explanation_of, row)
        matches.append(match)
    return matches


def explain(latest: Latest, searched: Snapshot, ranking: Ranking, row: int) -> Explanation:
    """By now, the version that was searched may have left the disk. What was seen is read from the latest."""

    def seen_in(snapshot: Snapshot, key: Key, row: int) -> str | None:
        with suppress(UnknownPersonError):
            return snapshot.describe(key, row if snapshot is searched else snapshot.row_of(searched.id_of(row)))
        return None

    return latest.read(lambda snapshot: ranking.explain(row, partial(seen_in, snapshot)))


def _listing(snapshot: Snapshot, selection: Selection, top: int) -> Matches:
    """Everyone who passes the filters, in order of time, with the score 1."""
    rows = snapshot.in_time_order(np.arange(0) if selection.allowed is None else np.flatnonzero(selection.allowed))
    rows = first_of_each(rows, snapshot.tracks)
    notes = [f"These are the first {top:,} of {len(rows):,} sightings."] if len(rows) > top else []
    nothing_asked = Explanation(rule="product", parts=[], label="no description or photo")
    matches = as_matches(snapshot, rows[:top], np.ones(snapshot.size), lambda _: nothing_asked)
    return Matches(matches, selection.notes + notes, selection.untimed)


def _grey_notes(snapshot: Snapshot, query: Query, selection: Selection) -> Iterator[str]:
    """Colour is most of what tells people apart, so a grey picture and a coloured one hardly compare."""
    asked = {*map(is_grey, query.images), *(bool(snapshot.greys[snapshot.row_of(person)]) for person in query.like)}
    if not asked:
        return
    greys = snapshot.greys if selection.allowed is None else snapshot.greys[selection.allowed]
    for is_asked_grey in asked:
        if count := np.count_nonzero(greys != is_asked_grey):
            kinds = ("grey, as with infrared", "in colour")
            asked_kind, stored_kind = kinds if is_asked_grey else reversed(kinds)
            yield f"The photo is {asked_kind}, but {count:,} stored pictures are {stored_kind}. Those scores are weak."


def _photos(snapshot: Snapshot, images: Sequence[Photo], cameras: Sequence[str | None]) -> Photos:
    features = features_of(snapshot.registry, images, photo_keys(snapshot.registry), snapshot.threads)
    return photos_of(snapshot.candidates, features, [camera or NO_CAMERA for camera in cameras])


def ranking_of(snapshot: Snapshot, query: Query, rerank: bool = False, allowed: np.ndarray | None = None) -> Ranking:
    photos = [_photos(snapshot, [image], [query.camera]) for image in query.images]
    photos += [stored_photos(snapshot.candidates, np.array([snapshot.row_of(person)])) for person in query.like]
    text = None if photos and not (query.text or "").strip() else query.text
    return rank(
        snapshot.candidates,
        text,
        photos,
        strict=query.strict,
        look_alikes=None if text is None else snapshot.look_alikes,
        rerank=rerank,
        allowed=allowed,
        threads=snapshot.threads,
    )


def first_of_each(rows: np.ndarray, owners: np.ndarray | None) -> np.ndarray:
    """Of the rows that share an owner, such as a track, the first. The order is kept."""
    return rows if owners is None else rows[np.sort(np.unique(owners[rows], return_index=True)[1])]


def _best_per_track(scores: np.ndarray, tracks: np.ndarray | None, top: int) -> np.ndarray:
    if tracks is None:
        return best_first(scores, top)
    count = _CROPS_LOOKED_AT * top
    while True:
        best = first_of_each(best_first(scores, count), tracks)
        if len(best) >= top or count >= len(scores):
            return best[:top]
        count *= _CROPS_LOOKED_AT


def score_matrix(snapshot: Snapshot, queries: Sequence[Query], rerank: bool) -> np.ndarray:
    if not all(isinstance(query, Query) for query in queries):
        raise QueryError("score_matrix takes a list of Query objects.")
    scores = np.empty((len(queries), snapshot.size), np.float32)
    single = [row for row, query in enumerate(queries) if len(query.images) == 1 and not query.text and not query.like]
    if single:
        photos = _photos(snapshot, [queries[row].images[0] for row in single], [queries[row].camera for row in single])
        start = 0
        for block in photo_rows(photos, rerank, snapshot.threads):
            scores[single[start : (start := start + len(block))]] = block
    for row in set(range(len(queries))) - set(single):
        scores[row] = ranking_of(snapshot, queries[row], rerank, None).scores
    return scores
