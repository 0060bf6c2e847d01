"""Answers queries from one snapshot of a gallery."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from reid_sdk.core.vectors import Key
from reid_sdk.errors import QueryError, UnknownPersonError
from reid_sdk.extraction.photos import Photo, features_of, is_grey, loaded
from reid_sdk.gallery.filters import Filters, Selection, select
from reid_sdk.gallery.groups import ONLY_A_SUGGESTION, groups_of, notes_on_groups
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Match, Matches
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.explanation import Explanation
from reid_sdk.scoring.photos import Photos, photo_keys, photos_of, stored_photos
from reid_sdk.scoring.ranking import Ranking, best_first, photo_rows, rank

_CROPS_LOOKED_AT = 4  # for each result, at first
NOTHING_ASKED = Explanation(rule="product", parts=[], label="no description or photo")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    query: Query
    filters: Filters
    top: int
    rerank: bool
    min_score: float
    group: bool = False
    offset: int = 0

    def __post_init__(self) -> None:
        if self.top < 1:
            raise QueryError(f"top must be 1 or more, not {self.top}.")
        if self.offset < 0:
            raise QueryError(f"offset must be 0 or more, not {self.offset}.")
        if not 0 <= self.min_score <= 1:
            raise QueryError(f"The least score must be between 0 and 1, not {self.min_score}.")


@dataclass
class Scored:
    """A score for each row of a snapshot, and which of the rows may be shown."""

    snapshot: Snapshot
    scores: np.ndarray
    allowed: np.ndarray | None
    explanation_of: Callable[[int], Explanation]

    @cached_property
    def merits(self) -> np.ndarray:
        """The scores, with -1 for the rows that may not be shown."""
        return self.scores if self.allowed is None else np.where(self.allowed, self.scores, -1)

    def matches(self, rows: np.ndarray, first_rank: int = 1, **more: Sequence[Any]) -> list[Match]:
        """`more` are further fields, with a value for each row."""
        matches = []
        for place, (row, fields) in enumerate(zip(rows.tolist(), self.snapshot.fields(rows), strict=True)):
            fields |= {name: values[place] for name, values in more.items()}
            match = Match.model_construct(rank=first_rank + place, score=float(self.scores[row]), **fields)
            match._explain = partial(self.explanation_of, row)
            matches.append(match)
        return matches

    def other_sightings(self, row: int) -> list[Match]:
        """The best crop of each other sighting in the row's group, in time order."""
        groups, sighting_of = groups_of(self.snapshot), self.snapshot.sightings.of_row
        rows = np.flatnonzero(groups == groups[row])
        rows = rows[sighting_of[rows] != sighting_of[row]]
        best = rows[best_of_each(self.merits[rows], sighting_of[rows], len(rows))]
        return self.matches(self.snapshot.in_time_order(best))


def search(latest: Latest, asked: Search) -> Matches:
    query = asked.query.model_copy(update={"images": list(map(loaded, asked.query.images))})
    end = asked.offset + asked.top

    def run(snapshot: Snapshot) -> Matches:
        selection = select(snapshot, asked.filters)
        notes = [*selection.notes, *grey_notes(snapshot, query, selection)]
        owners = groups_of(snapshot) if asked.group else snapshot.tracks
        if query.is_empty and asked.filters:
            scored = Scored(snapshot, np.ones(snapshot.size), selection.allowed, lambda _: NOTHING_ASKED)
            rows = first_of_each(snapshot.in_time_order(np.flatnonzero(scored.merits >= 0)), owners)
            notes += _listing_notes(asked, len(rows))
        else:
            ranking = ranking_of(snapshot, query, asked.rerank, selection.allowed)
            scored = Scored(snapshot, ranking.scores, selection.allowed, partial(explain, latest, snapshot, ranking))
            rows = best_of_each(scored.merits, owners, end)
            rows = rows[scored.scores[rows].astype(float) >= asked.min_score]
        rows = rows[asked.offset : end]
        more = {"sightings": list(map(scored.other_sightings, rows))} if asked.group else {}
        notes += notes_on_groups(snapshot) if asked.group else ()
        return Matches(scored.matches(rows, asked.offset + 1, **more), notes, selection.untimed)

    return logged(latest.read(run))


def logged(matches: Matches) -> Matches:
    for note in matches.notes:
        _log.log(logging.INFO if note == ONLY_A_SUGGESTION else logging.WARNING, note)
    return matches


def explain(latest: Latest, searched: Snapshot, ranking: Ranking, row: int) -> Explanation:
    """By now, the version that was searched may have left the disk. What was seen is read from the latest."""

    def seen_in(snapshot: Snapshot, key: Key, row: int) -> str | None:
        with suppress(UnknownPersonError):
            return snapshot.describe(key, row if snapshot is searched else snapshot.row_of(searched.id_of(row)))
        return None

    return latest.read(lambda snapshot: ranking.explain(row, partial(seen_in, snapshot)))


def _listing_notes(asked: Search, count: int) -> Iterator[str]:
    if count > asked.top and not asked.offset:
        yield f"These are the first {asked.top:,} of {count:,} {'groups' if asked.group else 'sightings'}."


def grey_notes(snapshot: Snapshot, query: Query, selection: Selection) -> Iterator[str]:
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
    photos = photos_of(snapshot.candidates, features, [camera or NO_CAMERA for camera in cameras])
    snapshot.candidates.load(features, snapshot.threads)
    return photos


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


def best_of_each(merits: np.ndarray, owners: np.ndarray | None, top: int) -> np.ndarray:
    """The best row of each of the `top` best owners, best first. Rows of negative merit are left out."""
    count = top if owners is None else _CROPS_LOOKED_AT * top
    while True:
        best = first_of_each(best_first(merits, count), owners)[:top]
        if len(best) == top or count >= len(merits):
            return best[merits[best] >= 0]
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
