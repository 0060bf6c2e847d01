"""Why a score is what it is."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import BaseModel, computed_field

Rule = Literal["sum", "product", "any", "not"]
FLOOR = 1e-4
"""In a product, a factor counts as no less than this, so that the others still order the results."""


def forgiven[Score: (float, np.ndarray)](score: Score, floor: float) -> Score:
    """The score on a scale from `floor` to 1, which bounds what a miss costs in a product."""
    return floor + (1 - floor) * score if floor else score


class Term(BaseModel):
    """One channel's verdict on one region. `weight` is its share within its group."""

    region: str
    channel: str
    similarity: float
    weight: float
    wanted: str | None = None
    found: str | None = None
    missing: bool = False


class Explanation(BaseModel):
    """A group of terms and subgroups, with the rule that combines them.

    `sum` is the weighted sum, `product` the weighted geometric mean, `any` the best, and `not` one minus its part.
    """

    rule: Rule
    parts: list[Term | Explanation]
    label: str = ""
    weight: float = 1.0
    out_of: float = 1.0
    """The total weight of the regions asked about, on the scale of the profile."""
    floor: float = 0.0
    """In a `product`, each part counts as `floor + (1 - floor) * score`. It is above 0 in a long description."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        """Worked out from the parts alone."""
        values = [(part.similarity if isinstance(part, Term) else part.score, part.weight) for part in self.parts]
        if self.rule == "sum":
            return sum(value * weight for value, weight in values)
        if self.rule == "product":
            return math.prod(max(forgiven(value, self.floor), FLOOR) ** weight for value, weight in values)
        return max(value for value, _ in values) if self.rule == "any" else 1 - values[0][0]

    @property
    def raw(self) -> float:
        """The papers' form of the score: `raw` out of `out_of`."""
        return self.score * self.out_of

    @property
    def terms(self) -> list[Term]:
        return [term for part in self.parts for term in ([part] if isinstance(part, Term) else part.terms)]

    def __str__(self) -> str:
        head = f"score {self.score:.3f} ({self.raw:.1f} out of {self.out_of:.3g}), {self._rule_name()}:"
        return "\n".join([head, *self._lines("  ")])

    def _rule_name(self) -> str:
        name = "from" if len(self.parts) == 1 and self.rule != "not" else _RULE_NAMES[self.rule]
        return f"{name} (a miss counts as {self.floor:.2g})" if self.floor else name

    def _lines(self, indent: str) -> Iterator[str]:
        for part in self.parts:
            value = part.similarity if isinstance(part, Term) else part.score
            figures = f"{indent}{value:.3f}" + (
                f"  weight {part.weight:.3f}" if self.rule in ("sum", "product") else ""
            )
            if isinstance(part, Term):
                notes = [f"wanted {part.wanted}" if part.wanted else "", f"found {part.found}" if part.found else ""]
                note = ", ".join(filter(None, [*notes, "not seen" if part.missing else ""]))
                yield f"{figures}  {part.region}: {part.channel}" + (f" ({note})" if note else "")
            else:
                yield f"{figures}  {part.label + ', ' if part.label else ''}{part._rule_name()}:"
                yield from part._lines(indent + "    ")


_RULE_NAMES = {"sum": "weighted sum of", "product": "geometric mean of", "any": "best of", "not": "opposite of"}
