"""Lets other pictures of what is probably the same person weigh in on a description.

One picture may be in shadow, cut off or badly parsed, and a backpack shows from one side only.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reid_sdk.core.labels import BODY
from reid_sdk.core.vectors import Key, Rows
from reid_sdk.plugin.presence import Presence
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.explanation import Explanation, Term
from reid_sdk.scoring.neighbours import nearest
from reid_sdk.scoring.nodes import Describer, Node

COUNT = 6
LEAST_PEOPLE = 500
"""In a smaller gallery, calibration is too weak for a cosine to tell one person from another."""
_STRANGER, _SAME_PERSON = 0.55, 0.75  # cosines at which a look-alike counts for nothing, and as much as the person


@dataclass(frozen=True)
class LookAlikes:
    """Both are (people, COUNT), and are read a column at a time. A person's own picture has weight 1."""

    rows: np.ndarray
    weights: np.ndarray

    @cached_property
    def totals(self) -> np.ndarray:
        """Per person, the weight of their own picture and of their look-alikes."""
        return np.asarray(1 + self.weights.sum(axis=1))

    @classmethod
    def none(cls, size: int) -> LookAlikes:
        return cls(np.zeros((size, COUNT), np.int32, "F"), np.zeros((size, COUNT), np.float32, "F"))

    @classmethod
    def among(cls, people: np.ndarray, kinds: np.ndarray, threads: int) -> LookAlikes:
        """From calibrated unit vectors. Pictures of different `kinds` are never linked."""
        rows, cosines = nearest(
            people,
            COUNT,
            lambda own, nearby, _: (own[:, None] == nearby) | (kinds[own, None] != kinds[nearby]),
            threads,
        )
        return cls(rows, ((cosines - _STRANGER) / (_SAME_PERSON - _STRANGER)).clip(0, 1))


def picture_kinds(registry: Registry, present: Callable[[Key], np.ndarray], size: int) -> np.ndarray:
    """A number for which of the text channels have a say on a picture, so that a grey one borrows no colours."""
    answers = {name: np.zeros(size, bool) for name in registry.channels}
    for key in registry.keys:
        if key not in registry.photo_weights and key.channel != Presence.name:
            answers[key.channel] |= present(key)
    kinds = sum(answer.astype(np.uint64) << place for place, answer in enumerate(answers.values()))
    return np.unique(kinds, return_inverse=True)[1].astype(np.uint16)


@dataclass
class Corroborated:
    """The weighted mean of a description's scores for each person and for their look-alikes."""

    description: Node
    alone: np.ndarray
    look_alikes: LookAlikes

    def _theirs(self, rows: Rows) -> np.ndarray:
        """The weighted total of the look-alikes' scores."""
        total = np.zeros_like(self.alone[rows])
        for others, weights in zip(self.look_alikes.rows[rows].T, self.look_alikes.weights[rows].T, strict=True):
            total += self.alone.take(others, mode="clip") * weights
        return total

    def scores(self, rows: Rows) -> np.ndarray:
        return np.minimum((self.alone[rows] + self._theirs(rows)) / self.look_alikes.totals[rows], 1)[None]

    def explain(self, row: int, describe: Describer) -> Term | Explanation:
        own, weight = self.description.explain(row, describe), float(self.look_alikes.weights[row].sum())
        if not weight:
            return own
        total = float(self._theirs(np.array([row]))[0])
        own.weight, count = 1 / (1 + weight), np.count_nonzero(self.look_alikes.weights[row])
        found = f"{count} similar picture{'s' * int(count > 1)}"
        theirs = Term(region=BODY, channel="look-alikes", similarity=total / weight, weight=1 - own.weight, found=found)
        return Explanation(rule="sum", parts=[own, theirs])
