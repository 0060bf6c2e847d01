"""Compares people with no gallery, so that a score depends on its two pictures alone."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from reid_sdk.core.vectors import Features
from reid_sdk.extraction.descriptor import Descriptor, to_features
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.explanation import Explanation
from reid_sdk.scoring.photos import Photos, photo_keys, photos_of
from reid_sdk.scoring.ranking import all_scores, in_words


class Comparison(BaseModel):
    score: float
    explanation: Explanation
    notes: list[str] = []


def pairs(registry: Registry, people: Features, others: Features) -> Photos:
    count, other_count = (len(next(iter(features.values()))) for features in (people, others))
    return photos_of(Candidates.of(registry, others, other_count), people, [NO_CAMERA] * count)


def similarity_matrix(registry: Registry, people: Sequence[Descriptor], others: Sequence[Descriptor]) -> np.ndarray:
    if not len(people) or not len(others):
        return np.zeros((len(people), len(others)), np.float32)
    features = (to_features(registry, side, photo_keys(registry)) for side in (people, others))
    return all_scores(pairs(registry, *features), len(others), queries=len(people))


def compare_people(registry: Registry, both: Features) -> Comparison:
    one, other = ({key: vectors[row : row + 1] for key, vectors in both.items()} for row in (0, 1))
    explanation = pairs(registry, one, other).explain(0, lambda key, _: in_words(registry, key, other[key].values[0]))
    return Comparison(score=min(explanation.score, 1), explanation=explanation)
