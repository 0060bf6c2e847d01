"""The one scorer. A query is a tree of these nodes, which both scores candidates and explains them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from reid_sdk.core.vectors import Key, Rows
from reid_sdk.errors import PluginError, blame
from reid_sdk.plugin.channel import Channel
from reid_sdk.scoring.explanation import FLOOR, Explanation, Rule, Term, forgiven

Describer = Callable[[Key, int], str | None]
"""Puts a candidate's vector in words, given its row."""
_ROUNDING = 1e-4


class Node(Protocol):
    def scores(self, rows: Rows) -> np.ndarray:
        """(queries, rows) float32 in [0, 1]. Only photo nodes hold several queries."""

    def explain(self, row: int, describe: Describer) -> Term | Explanation: ...


def similarities(channel: Channel, compute: Callable[[], np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Call into a channel, and hold it to its contract."""
    with blame(f"The {channel}"):
        values = np.asarray(compute(), np.float32)
    if values.shape != shape:
        raise PluginError(f"The {channel} returned shape {values.shape[-1:]} for {shape[-1]} candidates.")
    lowest, highest = values.min(initial=0.5), values.max(initial=0.5)
    if not (lowest >= -_ROUNDING and highest <= 1 + _ROUNDING):
        worst = "NaN" if np.isnan(lowest) else f"{lowest if lowest < 0 else highest:g}"
        raise PluginError(f"The {channel} returned a similarity of {worst}; it must be in the range [0, 1].")
    return values if lowest >= 0 and highest <= 1 else values.clip(0, 1)


@dataclass
class Group:
    rule: Rule
    parts: Sequence[Node]
    weights: Sequence[float]
    label: str = ""
    floor: float = 0.0

    def scores(self, rows: Rows) -> np.ndarray:
        values = (part.scores(rows) for part in self.parts)
        if self.rule == "any":
            return reduce(np.maximum, values)
        if self.rule == "not":
            return 1 - next(values)
        if self.rule == "product":
            values = (np.log(np.maximum(forgiven(value, self.floor), np.float32(FLOOR))) for value in values)
        total = reduce(np.add, (value * np.float32(weight) for value, weight in zip(values, self.weights, strict=True)))
        return np.minimum(np.exp(total) if self.rule == "product" else total, 1)

    def explain(self, row: int, describe: Describer) -> Explanation:
        parts = [part.explain(row, describe) for part in self.parts]
        for part, weight in zip(parts, self.weights, strict=True):
            part.weight = weight
        return Explanation(rule=self.rule, parts=parts, label=self.label, floor=self.floor)


def combine(rule: Rule, parts: Sequence[Node], weights: Sequence[float] | None = None, label: str = "") -> Node:
    """A group with its weights normalised, or the part itself where a group would add nothing."""
    if len(parts) == 1 and rule != "not":
        return parts[0]
    return Group(rule, parts, normalised(weights or [1.0] * len(parts)), label)


def normalised(weights: Sequence[float]) -> list[float]:
    """Shares that sum to 1. Weights that are all zero count alike."""
    return [weight / total if (total := sum(weights)) else 1 / len(weights) for weight in weights]


@dataclass
class Given:
    """Scores that were worked out elsewhere, such as by re-ranking."""

    key: Key
    values: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        return self.values[None, rows]

    def explain(self, row: int, describe: Describer) -> Term:
        return Term(region=self.key.region, channel=self.key.channel, similarity=float(self.values[row]), weight=1)
