"""Where else one person was: the likely sightings, which share their group, and the merely possible."""

from functools import partial

import numpy as np

from reid_sdk.gallery.filters import Filters, select
from reid_sdk.gallery.groups import groups_of, notes_on_groups
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Matches
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.searching import Scored, best_of_each, explain, grey_notes, logged, ranking_of
from reid_sdk.gallery.storage.snapshot import Snapshot

_MOST_POSSIBLE = 20
_LEAST_POSSIBLE_SCORE = 0.45


def follow(latest: Latest, person: str, filters: Filters) -> Matches:
    def run(snapshot: Snapshot) -> Matches:
        start, selection, groups = snapshot.row_of(person), select(snapshot, filters), groups_of(snapshot)
        ranking = ranking_of(snapshot, Query(like=person))
        scored = Scored(snapshot, ranking.scores, selection.allowed, partial(explain, latest, snapshot, ranking))
        is_likely = groups == groups[start]
        is_possible = ~is_likely & (ranking.scores >= _LEAST_POSSIBLE_SCORE) & ~_ruled_out(snapshot, start)
        merits = scored.merits.copy()
        merits[start] += merits[start] >= 0  # of its track's crops, the one that was named is shown
        likely = best_of_each(np.where(is_likely, merits, -1), snapshot.tracks, int(is_likely.sum()))
        possible = best_of_each(np.where(is_possible, merits, -1), snapshot.tracks, _MOST_POSSIBLE + 1)
        rows = snapshot.in_time_order(np.concatenate([likely, possible[:_MOST_POSSIBLE]]))
        matches = scored.matches(rows, likely=is_likely[rows].tolist())
        notes = [*notes_on_groups(snapshot), *selection.notes, *grey_notes(snapshot, Query(like=person), selection)]
        if len(possible) > _MOST_POSSIBLE:
            notes.append(f"Only the {_MOST_POSSIBLE} best possible sightings are listed. Narrow the cameras or times.")
        return Matches(matches, notes, selection.untimed)

    return logged(latest.read(run))


def _ruled_out(snapshot: Snapshot, start: int) -> np.ndarray:
    """The rows that are certainly someone else."""
    certain, sightings = snapshot.certainties, snapshot.sightings
    apart = certain.apart(certain.same_as(int(sightings.of_row[start])), np.arange(len(sightings))).any(axis=0)
    return np.isin(certain.person, certain.person[apart])[sightings.of_row]
