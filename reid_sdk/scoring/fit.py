"""Scores one thing that a description says, with one channel."""

from dataclasses import dataclass

import numpy as np

from reid_sdk.core.attributes import Attribute
from reid_sdk.core.vectors import Key, Rows
from reid_sdk.plugin.presence import Presence
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.explanation import Term
from reid_sdk.scoring.nodes import Describer, similarities

_UNKNOWN = 0.05
"""For a region that is there but cannot be judged, as with colours in a grey picture. Low whether negated or not."""


@dataclass
class Fit:
    """How well one channel finds one attribute in one region."""

    candidates: Candidates
    key: Key
    attribute: Attribute
    negated: bool

    def scores(self, rows: Rows) -> np.ndarray:
        channel, stored = (
            self.candidates.registry.channels[self.key.channel],
            self.candidates.uncalibrated(self.key)[rows],
        )
        values = np.zeros(len(stored), np.float32)
        if stored.present.any():
            values[:] = similarities(
                channel, lambda: channel.match(self.attribute, self.key.region, stored.values), values.shape
            )
        if len(absent := np.flatnonzero(~stored.present)):
            values[absent] = self._when_absent(rows, absent)
        return values[None]

    def _when_absent(self, rows: Rows, absent: np.ndarray) -> np.ndarray | float:
        if self.candidates.registry.profile.scoring.missing == "zero":
            return 0.0
        presence = self.candidates[Key(self.key.region, Presence.name)][rows][absent]
        there = presence.values.sum(axis=1)
        if self.negated:
            return np.where(presence.present, there * (1 - _UNKNOWN), 1)
        return np.asarray(there * _UNKNOWN)

    def explain(self, row: int, describe: Describer) -> Term:
        similarity, seen = (
            float(self.scores(np.array([row]))[0, 0]),
            bool(self.candidates.uncalibrated(self.key).present[row]),
        )
        found = describe(self.key, row) if seen else None
        return Term(
            **self.key._asdict(),
            similarity=similarity,
            weight=1,
            wanted=str(self.attribute),
            found=found,
            missing=not seen,
        )
