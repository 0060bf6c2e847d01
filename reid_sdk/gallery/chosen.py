"""Scores sightings that the user has chosen, wherever they rank."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reid_sdk.gallery.filters import Filters, select
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Match
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.searching import NOTHING_ASKED, Scored, explain, ranking_of
from reid_sdk.gallery.storage.snapshot import Snapshot


def score(latest: Latest, ids: Sequence[str], query: Query, rerank: bool, filters: Filters) -> list[Match]:
    def run(snapshot: Snapshot) -> list[Match]:
        rows = np.array([snapshot.row_of(person) for person in ids], int)
        if query.is_empty:
            return Scored(snapshot, np.ones(snapshot.size), None, lambda _: NOTHING_ASKED).matches(rows)
        ranking = ranking_of(snapshot, query, rerank, select(snapshot, filters).allowed if rerank else None)
        return Scored(snapshot, ranking.scores, None, partial(explain, latest, snapshot, ranking)).matches(rows)

    return latest.read(run)
