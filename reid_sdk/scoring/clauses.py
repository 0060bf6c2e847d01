"""Scores a parsed description against candidates."""

from dataclasses import dataclass, replace

import numpy as np

from reid_sdk.core.attributes import Attribute, Colour, Pattern
from reid_sdk.core.labels import BODY
from reid_sdk.core.vectors import Key, Rows
from reid_sdk.errors import QueryError, blame
from reid_sdk.plugin.presence import Presence
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.explanation import Term
from reid_sdk.scoring.nodes import Describer, Group, Node, combine, similarities
from reid_sdk.text.syntax import AllOf, AnyOf, Condition, Has, Not, conditions_in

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


class TextPlan:
    """Turns a description's conditions into nodes, by the profile's rules. `out_of` is their total weight."""

    def __init__(self, candidates: Candidates, description: AllOf) -> None:
        self.candidates, self.registry = candidates, candidates.registry
        self.profile = self.registry.profile
        self.rule = self.profile.scoring.clauses
        groups: dict[str, list[Condition]] = {}
        for condition in description.parts:
            regions = {has.region for has in conditions_in(condition)}
            groups.setdefault(regions.pop() if len(regions) == 1 else str(condition), []).append(condition)
        clauses = [self._with_assumed_pattern(AllOf(tuple(parts))) for parts in groups.values()]
        weights = [max(self._region_weight(has.region) for has in conditions_in(clause)) for clause in clauses]
        self.out_of = sum(weights)
        self.node = combine(self.rule, [self._node(clause, False) for clause in clauses], weights, "description")

    def _region_weight(self, region: str) -> float:
        # A region that photos ignore still counts when someone asks about it.
        return self.profile.text_regions.get(region) or self.profile.regions.get(region) or 1.0

    def _with_assumed_pattern(self, clause: AllOf) -> AllOf:
        assumed, stated = self.profile.scoring.assume_pattern, list(conditions_in(clause))
        if (
            assumed
            and len({has.region for has in stated}) == 1
            and all(isinstance(has.attribute, Colour) for has in stated)
        ):
            typical = Has(stated[0].region, Pattern(assumed))
            if self._answering(typical):
                return replace(clause, parts=(*clause.parts, typical))
        return clause

    def _answering(self, has: Has) -> dict[Key, float]:
        answering = {}
        for key in self.registry.keys:
            if key.region == has.region:
                channel = self.registry.channels[key.channel]
                with blame(f"The {channel}"):
                    if channel.vector_for(has.attribute, has.region) is not None:
                        answering[key] = self.registry.weights(key.region).get(key.channel, 0.0)
        return answering

    def _weight(self, condition: Condition) -> float:
        """In the papers' sum, an attribute counts for as much as the channels that answer it."""
        return max(sum(self._answering(has).values()) for has in conditions_in(condition))

    def _node(self, condition: Condition, negated: bool) -> Node:
        label = str(condition)
        if isinstance(condition, Not):
            return Group("not", [self._node(condition.part, not negated)], [1.0], label)
        if isinstance(condition, AllOf | AnyOf):
            parts = [self._node(part, negated) for part in condition.parts]
            if isinstance(condition, AnyOf):
                return combine("any", parts, label=label)
            weights = [self._weight(part) for part in condition.parts] if self.rule == "sum" else []
            return combine(self.rule, parts, weights if all(weights) else None, label)
        if not (answering := self._answering(condition)):
            self.registry.require_all_channels()
            place = "the whole person" if condition.region == BODY else condition.region.replace("_", " ")
            raise QueryError(
                f"No channel in profile {self.profile.name} can judge '{condition.attribute}' for {place}."
            )
        fits = [Fit(self.candidates, key, condition.attribute, negated) for key in answering]
        return combine("sum", fits, list(answering.values()), label)
