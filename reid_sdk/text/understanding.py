"""What was made of a description: the clauses that are searched for, and the words that are not."""

from dataclasses import dataclass
from typing import Any

from reid_sdk.text.syntax import AllOf

Span = tuple[int, int]
"""A stretch of the description, as in `text[start:end]`."""


@dataclass(frozen=True)
class Clause:
    """All that a description says of one region. `text` is itself a valid query."""

    text: str
    region: str
    """It is `body` for a clause about several regions, such as "hat or bag"."""
    span: Span
    condition: AllOf


@dataclass(frozen=True)
class Ignored:
    """Words that are not searched for. If they are a misspelling, `correction` is searched for in their place."""

    text: str
    span: Span
    reason: str
    correction: str | None = None


@dataclass(frozen=True)
class Understanding:
    clauses: list[Clause]
    ignored: list[Ignored]

    def __str__(self) -> str:
        return ", ".join(clause.text for clause in self.clauses)

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "query": str(self),
            "clauses": [{"text": one.text, "region": one.region, "span": list(one.span)} for one in self.clauses],
            "ignored": [vars(one) | {"span": list(one.span)} for one in self.ignored],
        }
