"""What was made of a description: the clauses that are searched for, and the words that are not."""

from dataclasses import dataclass
from typing import Any

from reid_sdk.core.attributes import Sentence
from reid_sdk.text.lexer import Span
from reid_sdk.text.syntax import AllOf, conditions_in


@dataclass(frozen=True)
class Clause:
    """All that a description says of one region. `text` is itself a valid query."""

    text: str
    region: str
    """It is `body` for a clause about several regions, such as "hat or bag"."""
    span: Span
    """Where the description first speaks of it."""
    condition: AllOf

    @property
    def is_sentence(self) -> bool:
        """Whether it is the whole description, as given to a channel that reads free text."""
        return any(isinstance(has.attribute, Sentence) for has in conditions_in(self.condition))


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
        return str(AllOf(tuple(part for clause in self.clauses for part in clause.condition.parts)))

    def as_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "query": str(self),
            "clauses": [{"text": one.text, "region": one.region, "span": list(one.span)} for one in self.clauses],
            "ignored": [vars(one) | {"span": list(one.span)} for one in self.ignored],
        }
