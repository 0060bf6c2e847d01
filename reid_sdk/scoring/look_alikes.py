"""Lets other pictures of what is probably the same person weigh in on a description.

One picture may be in shadow, cut off or badly parsed, and a backpack shows from one side only.
"""

from dataclasses import dataclass

import numpy as np

from reid_sdk.labels import BODY
from reid_sdk.scoring.explanation import Explanation, Term
from reid_sdk.scoring.neighbours import nearest
from reid_sdk.scoring.nodes import Describer, Node
from reid_sdk.vectors import Rows

COUNT = 6
LEAST_PEOPLE = 500
"""In a smaller gallery, calibration is too weak for a cosine to tell one person from another."""
_STRANGER, _SAME_PERSON = 0.6, 0.8  # the cosines at which a look-alike counts for nothing, and as much as the person


@dataclass(frozen=True)
class LookAlikes:
    """Both are (people, COUNT). A person's own picture has weight 1."""

    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def none(cls, size: int) -> "LookAlikes":
        return cls(np.zeros((size, COUNT), np.int32), np.zeros((size, COUNT), np.float32))

    @classmethod
    def among(cls, people: np.ndarray, kinds: np.ndarray, threads: int) -> "LookAlikes":
        """From calibrated unit vectors. Pictures of different `kinds` are never linked."""
        rows, cosines = nearest(
            people,
            COUNT,
            lambda own, nearby, _: (own[:, None] == nearby) | (kinds[own, None] != kinds[nearby]),
            threads,
        )
        return cls(rows, ((cosines - _STRANGER) / (_SAME_PERSON - _STRANGER)).clip(0, 1))


@dataclass
class Corroborated:
    """The weighted mean of a description's scores for each person and for their look-alikes."""

    description: Node
    alone: np.ndarray
    look_alikes: LookAlikes

    def _theirs(self, rows: Rows | int) -> tuple[np.ndarray, np.ndarray]:
        """The look-alikes' weighted total, and their weight."""
        weights, scores = self.look_alikes.weights[rows], self.alone.take(self.look_alikes.rows[rows], mode="wrap")
        ones = np.ones(COUNT, np.float32)
        return (scores * weights) @ ones, weights @ ones

    def scores(self, rows: Rows) -> np.ndarray:
        total, weight = self._theirs(rows)
        return np.minimum((self.alone[rows] + total) / (1 + weight), 1)[None]

    def explain(self, row: int, describe: Describer) -> Term | Explanation:
        own, (total, weight) = self.description.explain(row, describe), map(float, self._theirs(row))
        if not weight:
            return own
        own.weight, count = 1 / (1 + weight), np.count_nonzero(self.look_alikes.weights[row])
        found = f"{count} similar picture{'s' * int(count > 1)}"
        theirs = Term(region=BODY, channel="look-alikes", similarity=total / weight, weight=1 - own.weight, found=found)
        return Explanation(rule="sum", parts=[own, theirs])
