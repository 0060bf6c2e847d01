"""A gallery's groups: worked out when first asked for, and kept until the gallery changes."""

from collections.abc import Iterator

import numpy as np

from reid_sdk.core.vectors import unit
from reid_sdk.gallery.storage.sightings import numbered
from reid_sdk.gallery.storage.snapshot import Snapshot

ONLY_A_SUGGESTION = "A group is a suggestion that the clothes match, never an identity."


def groups_of(snapshot: Snapshot) -> np.ndarray:
    """Per row, a number from 0."""
    return snapshot.once(_groups)


def notes_on_groups(snapshot: Snapshot) -> Iterator[str]:
    yield ONLY_A_SUGGESTION
    if not snapshot.registry.embeddings:
        yield f"Profile {snapshot.registry.profile.name} has no embedding channel, so only your decisions form groups."


def _groups(snapshot: Snapshot) -> np.ndarray:
    certain, sightings = snapshot.certainties, snapshot.sightings
    if not snapshot.registry.embeddings or len(sightings) < 2:
        return numbered(certain.person[sightings.of_row])
    from reid_sdk.scoring import grouping

    vectors = snapshot.embeddings(snapshot.candidates)
    people = np.zeros((len(sightings), vectors.shape[1]), np.float32)
    np.add.at(people, sightings.of_row, vectors)
    people = unit(people)
    neighbours = grouping.nearest(people, snapshot.threads)
    labels = grouping.group(people, neighbours, certain.person, lambda some: certain.apart(some, some))
    return numbered(labels[sightings.of_row])
