"""Measures search by description."""

from collections.abc import Sequence

import numpy as np

from reid_sdk.core.vectors import joined
from reid_sdk.errors import QueryError
from reid_sdk.evaluation.datasets import Record
from reid_sdk.evaluation.metrics import Judge, Labels
from reid_sdk.evaluation.outcomes import ablation, accuracy
from reid_sdk.evaluation.report import Ablation, TextAccuracy
from reid_sdk.evaluation.sides import Side
from reid_sdk.plugin.presence import Presence
from reid_sdk.plugin.validation import writes
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.look_alikes import LEAST_PEOPLE, LookAlikes, picture_kinds
from reid_sdk.scoring.ranking import rank

_REFUSED = (np.inf, 0.0)


def measure_descriptions(
    registry: Registry, descriptions: Sequence[Record], gallery: Side, *, ablate: bool, threads: int
) -> tuple[TextAccuracy | None, list[Ablation]]:
    """None if no description's person is in the gallery. One that is refused counts as a miss."""
    judge = Judge(gallery.labels)
    if not (asked := [one for one in descriptions if judge.knows(one.identity)]):
        return None, []
    labels = Labels(np.array([one.identity for one in asked]), np.full(len(asked), NO_CAMERA))
    look_alikes = _look_alikes(registry, gallery, threads)

    def run(variant: Registry) -> np.ndarray:
        candidates, outcomes = gallery.candidates(variant, threads), np.empty((len(asked), 2))
        for row, one in enumerate(asked):
            try:
                scores = rank(candidates, one.description, look_alikes=look_alikes, threads=threads).scores
            except QueryError:
                outcomes[row] = _REFUSED
            else:
                outcomes[row] = judge.per_query(scores[None], labels[row : row + 1], "standard")[0]
        return outcomes

    full = run(registry)
    ablations = [
        ablation(name, "descriptions", full, run(_without(registry, name)), labels)
        for name, channel in registry.channels.items()
        if ablate and name != Presence.name and (channel.words or writes(channel, "synthesise"))
    ]
    return TextAccuracy(**dict(accuracy(full)), accepted=100 * float(np.isfinite(full[:, 0]).mean())), ablations


def _without(registry: Registry, channel: str) -> Registry:
    return registry.with_profile(registry.profile.updated({"channels": {channel: {"enabled": False}}}))


def _look_alikes(registry: Registry, gallery: Side, threads: int) -> LookAlikes | None:
    size = len(gallery.digests)
    if size < LEAST_PEOPLE or not (registry.profile.scoring.calibrate and registry.embeddings):
        return None
    candidates = gallery.candidates(registry, threads)
    vectors = joined({key: candidates[key] for key in registry.embeddings}, registry.photo_weights)
    return LookAlikes.among(vectors, picture_kinds(registry, lambda key: gallery.features[key].present, size), threads)
