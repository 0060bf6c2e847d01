"""Keeps crops that hold nobody from fitting a description, as a red sign would fit "red top"."""

from dataclasses import dataclass

import numpy as np

from reid_sdk.core.attributes import Present
from reid_sdk.core.labels import BODY
from reid_sdk.core.vectors import Rows
from reid_sdk.plugin.presence import Presence
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.explanation import Explanation, Term
from reid_sdk.scoring.fit import Fit
from reid_sdk.scoring.nodes import Describer, Node


@dataclass
class IfSomebody:
    """A description's score, times the chance that the crop holds a person."""

    description: Node
    somebody: Fit

    def scores(self, rows: Rows) -> np.ndarray:
        return np.asarray(self.description.scores(rows) * self.somebody.scores(rows))

    def explain(self, row: int, describe: Describer) -> Term | Explanation:
        own, somebody = self.description.explain(row, describe), self.somebody.explain(row, describe)
        if somebody.similarity == 1:
            return own
        own.weight = somebody.similarity
        doubt = {"similarity": 0.0, "weight": 1 - own.weight, "wanted": "a person", "found": "perhaps nobody"}
        return Explanation(rule="sum", parts=[own, somebody.model_copy(update=doubt)])


def if_somebody(candidates: Candidates, description: Node) -> Node:
    """Each channel that judges whether a `body` is present has its say. The parser's area says too little."""
    for key in candidates.registry.judges(Present(), BODY):
        if key.channel != Presence.name:
            description = IfSomebody(description, Fit(candidates, key, Present(), negated=False))
    return description
