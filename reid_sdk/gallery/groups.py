"""A gallery's groups: worked out when first asked for, and kept until the gallery changes."""

from collections.abc import Iterator

import numpy as np

from reid_sdk.gallery.storage import stored_groups
from reid_sdk.gallery.storage.decisions import Decision
from reid_sdk.gallery.storage.sightings import numbered
from reid_sdk.gallery.storage.snapshot import Snapshot

ONLY_A_SUGGESTION = "A group is a suggestion that the clothes match, never an identity."


def groups_of(snapshot: Snapshot) -> np.ndarray:
    """Per row, a number from 0."""
    return snapshot.once(_groups)


def decisions_in(snapshot: Snapshot) -> list[Decision]:
    return [
        Decision(first=snapshot.id_of(pair.first), second=snapshot.id_of(pair.second), same=pair.same)
        for pair in snapshot.decided.values()
    ]


def notes_on_groups(snapshot: Snapshot) -> Iterator[str]:
    yield ONLY_A_SUGGESTION
    if not snapshot.registry.embeddings:
        yield f"Profile {snapshot.registry.profile.name} has no embedding channel, so only your decisions form groups."
    elif greys := snapshot.count_sightings(snapshot.greys):
        yield f"{greys:,} of the sightings are grey, as with infrared. Without colour, their groups are weak."


def _groups(snapshot: Snapshot) -> np.ndarray:
    if (groups := stored_groups.load(snapshot)) is None:
        groups = numbered(_labels(snapshot)[snapshot.sightings.of_row])
        stored_groups.offer(snapshot, groups)
    return groups


def _labels(snapshot: Snapshot) -> np.ndarray:
    """One for each sighting."""
    certain, sightings = snapshot.certainties, snapshot.sightings
    if not snapshot.registry.embeddings or len(sightings) < 2:
        return certain.person
    if not (crops := snapshot.embeddings(snapshot.candidates)).size:  # every channel abstained
        return certain.person
    from reid_sdk.scoring.grouping import group

    return group(crops, sightings.of_row, certain.person, certain.apart, snapshot.threads)
