"""Stores a user's word on two sightings, and keeps it for as long as both are stored."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reid_sdk.errors import DecisionError
from reid_sdk.gallery.storage.decisions import ANCHOR_COLUMNS, Certainties, Pair, Record, records_in, rows_at
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.writing.anchoring import anchor_at, is_awaited, successor

_log = logging.getLogger(__name__)


def decide(snapshot: Snapshot, first: str, second: str, same: bool | None) -> None:
    """It takes the place of an earlier decision on the same two sightings."""
    if same is not None and not isinstance(same, bool | np.bool_):
        raise DecisionError(f"A decision is True (the same), False (not the same) or None (to undo), not {same!r}.")
    rows, sighting_of = [snapshot.row_of(first), snapshot.row_of(second)], snapshot.sightings.of_row
    if same is not None and sighting_of[rows[0]] == sighting_of[rows[1]]:
        raise DecisionError(f"'{first}' and '{second}' are one sighting, since a track is never split. Name two.")
    earlier = [key for key, pair in snapshot.decided.items() if {*sighting_of[list(pair[:2])]} == {*sighting_of[rows]}]
    others = [pair for key, pair in snapshot.decided.items() if key not in earlier]
    if same is not None and (cause := contradiction(snapshot, others, Pair(rows[0], rows[1], same))):
        raise DecisionError(f"'{first}' and '{second}' cannot be {'the same' if same else 'different'}: {cause}")
    with snapshot.store.transaction() as transaction:
        transaction.ledger.delete("decisions", earlier)
        if same is not None:
            key = str(max(map(int, transaction.ledger.read("decisions")), default=0) + 1)
            transaction.ledger.write("decisions", {key: _record(snapshot, Pair(rows[0], rows[1], same))})


def _record(snapshot: Snapshot, pair: Pair) -> dict[str, object]:
    first, second = anchor_at(snapshot, pair.first), anchor_at(snapshot, pair.second)
    return Record(first=first, second=second, same=bool(pair.same)).model_dump()


def contradiction(snapshot: Snapshot, earlier: Sequence[Pair], new: Pair) -> str | None:
    """Why a decision cannot stand beside the earlier ones, if it cannot."""
    sightings, certain = snapshot.sightings, Certainties(snapshot.sightings, earlier)
    first, second = sightings.of_row[[new.first, new.second]]
    if not new.same:
        is_one = certain.person[first] == certain.person[second]
        return "earlier decisions make them the same. Undo one of those first." if is_one else None
    if sightings.at_once(np.array([first]), np.array([second])).item():
        return "they are in view at the same moment."
    some, others = certain.same_as(first), certain.same_as(second)
    for one, other in np.argwhere(sightings.at_once(some, others)):
        ids = [snapshot.id_of(row) for row in sightings.rows[[some[one], others[other]]]]
        return f"with earlier decisions, that would join '{ids[0]}' and '{ids[1]}', who are in view at the same moment."
    for pair in earlier:
        people = certain.person[sightings.of_row[[pair.first, pair.second]]]
        if not pair.same and {*people} == {*certain.person[[first, second]]}:
            ids = [snapshot.id_of(pair.first), snapshot.id_of(pair.second)]
            return f"'{ids[0]}' and '{ids[1]}' were said to be different. Undo that decision first."
    return None


def settle(snapshot: Snapshot) -> None:
    """Move decisions to the new rows of people who were read again, and delete those whose people have gone."""
    if not (records := records_in(snapshot.records("decisions"))) or len(snapshot.decided) == len(records):
        return
    standing, moved, lost = dict(snapshot.decided), dict[str, Pair](), list[str]()
    for key, rows in rows_at(records, snapshot.read(*ANCHOR_COLUMNS)).items():
        found = [
            successor(snapshot, anchor) if row is None else row
            for anchor, row in zip(records[key].anchors, rows, strict=True)
            if row is not None or not is_awaited(snapshot, anchor)
        ]
        if None in found:
            lost.append(key)
        elif len(found) == 2 and key not in standing:
            first, second = (row for row in found if row is not None)
            if contradiction(snapshot, list(standing.values()), pair := Pair(first, second, records[key].same)):
                lost.append(key)
            else:
                standing[key] = moved[key] = pair
    if lost:
        _log.warning("Dropped %d of the decisions, since their sightings are no longer stored as they were.", len(lost))
    if lost or moved:
        with snapshot.store.transaction() as transaction:
            transaction.ledger.delete("decisions", lost)
            transaction.ledger.write("decisions", {key: _record(snapshot, pair) for key, pair in moved.items()})


def drop_those_about(ledger: Ledger, ids: pa.Array) -> None:
    """For people who are being forgotten. Left to `settle`, a decision could pass to someone who stood near them."""
    if records := records_in(ledger.read("decisions")):
        gone = set(ids.to_pylist())
        ledger.delete("decisions", [key for key, one in records.items() if {one.first.id, one.second.id} & gone])
