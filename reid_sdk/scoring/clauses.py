"""Turns the clauses of a description into nodes, by the profile's rules."""

import math
from collections.abc import Sequence

from reid_sdk.core.attributes import Attribute, Colour, Pattern, Present, Together
from reid_sdk.errors import QueryError
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.fit import Fit
from reid_sdk.scoring.nodes import Group, Node, combine, normalised
from reid_sdk.text.syntax import AllOf, AnyOf, Condition, Has, Not, conditions_in
from reid_sdk.text.understanding import Clause

_EXACT, _LONG = 2, 5
"""A description of up to 2 statements is taken at its word. One of 5 or more is forgiven in full."""


class TextPlan:
    """`node` has a part for each clause, labelled with its text. `out_of` is their total weight."""

    def __init__(self, candidates: Candidates, clauses: Sequence[Clause]) -> None:
        self.candidates, self.registry = candidates, candidates.registry
        self.profile = self.registry.profile
        self.scoring = self.profile.scoring
        self.rule = self.scoring.clauses
        statements = sum(len(clause.condition.parts) for clause in clauses if not clause.is_sentence)
        self.leniency = 0.0 if self.rule == "sum" else min(max((statements - _EXACT) / (_LONG - _EXACT), 0), 1)
        weights = [0.0 if clause.is_sentence else self._clause_weight(clause.condition) for clause in clauses]
        whole = self.scoring.sentence_weight * (sum(weights) or 1.0)
        weights = [whole if clause.is_sentence else weight for clause, weight in zip(clauses, weights, strict=True)]
        self.out_of = sum(weights)
        parts = [self._clause(clause) for clause in clauses]
        self.node = Group(self.rule if len(parts) > 1 else "sum", parts, normalised(weights), "description")

    def _clause(self, clause: Clause) -> Node:
        if clause.is_sentence:
            return Group("sum", [self._node(clause.condition, False)], [1.0], clause.text)
        parts, weights = self._parts(self._with_assumed_pattern(clause.condition), False)
        floor = self.scoring.floor * self.leniency
        return Group(self.rule if len(parts) > 1 or floor else "sum", parts, normalised(weights), clause.text, floor)

    def _clause_weight(self, clause: AllOf) -> float:
        """That of its region. In a long description, it grows with each statement, by how reliable that is."""
        region = max(self._region_weight(has.region) for has in conditions_in(clause))
        return region * self._eased(sum(map(self._reliability, clause.parts)))

    def _eased(self, weight: float) -> float:
        return 1 + self.leniency * (weight - 1)

    def _region_weight(self, region: str) -> float:
        # A region that photos ignore still counts when someone asks about it.
        return self.profile.text_regions.get(region) or self.profile.regions.get(region) or 1.0

    def _reliability(self, condition: Condition) -> float:
        if isinstance(condition, AllOf):
            return sum(map(self._reliability, condition.parts))
        if isinstance(condition, AnyOf | Not):
            return max(map(self._reliability, (condition.part,) if isinstance(condition, Not) else condition.parts))
        settings = self.scoring.reliability
        match condition.attribute:
            case Colour(coverage=coverage):
                sort = settings.colour * math.sqrt(coverage)  # a colour of part of a garment tells less
            case Pattern():
                sort = settings.pattern
            case Present():
                sort = settings.presence
            case _:
                sort = settings.word
        return sort * settings.regions.get(condition.region, 1.0)

    def _with_assumed_pattern(self, clause: AllOf) -> AllOf:
        assumed, stated = self.scoring.assume_pattern, list(conditions_in(clause))
        only_colours = all(isinstance(has.attribute, Colour) and has.region == stated[0].region for has in stated)
        if assumed and only_colours and self.registry.judges(Pattern(assumed), stated[0].region):
            return AllOf((*clause.parts, Has(stated[0].region, Pattern(assumed))))
        return clause

    def _parts(self, condition: AllOf, negated: bool) -> tuple[list[Node], list[float]]:
        """A channel that judges a garment's statements together counts for as much as they do one by one."""
        joint = [has for has in _joint_statements(condition) if self.registry.judges(has.attribute, has.region)]
        covered = {has.region for has in joint}
        singly = [
            part
            for part in condition.parts
            if not (isinstance(part, Has) and part.region in covered)
            or self.registry.judges(part.attribute, part.region)
        ]
        weights = [self._weight(part) for part in singly]
        weights = weights if all(weights) else [1.0] * len(weights)
        weights += [sum(weights) / len(joint) or 1.0 for _ in joint]
        return [self._node(part, negated) for part in (*singly, *joint)], weights

    def _weight(self, condition: Condition) -> float:
        if self.rule == "product":
            return self._eased(self._reliability(condition))
        # In the papers' sum, an attribute counts for as much as the channels that answer it.
        return max(sum(self.registry.judges(has.attribute, has.region).values()) for has in conditions_in(condition))

    def _node(self, condition: Condition, negated: bool) -> Node:
        label = str(condition)
        if isinstance(condition, Not):
            return Group("not", [self._node(condition.part, not negated)], [1.0], label)
        if isinstance(condition, AnyOf):
            return combine("any", [self._node(part, negated) for part in condition.parts], label=label)
        if isinstance(condition, AllOf):
            return combine(self.rule, *self._parts(condition, negated), label)
        if not (judges := self.registry.judges(condition.attribute, condition.region)):
            raise QueryError(f"No channel in profile {self.profile.name} can judge '{condition}' by itself.")
        fits = [Fit(self.candidates, key, condition.attribute, negated) for key in judges]
        return combine("sum", fits, list(judges.values()), label)


def _joint_statements(condition: AllOf) -> list[Has]:
    said: dict[str, list[Attribute]] = {}
    for part in condition.parts:
        if isinstance(part, Has) and not part.is_beneath:
            said.setdefault(part.region, []).append(part.attribute)
    return [Has(region, Together(tuple(parts))) for region, parts in said.items() if len(parts) > 1]
