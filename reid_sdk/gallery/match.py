"""One search result."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue, PrivateAttr

from reid_sdk.scoring.explanation import Explanation


class Person(BaseModel):
    """Where a stored person came from. Times are seconds into the video; `start` and `end` span the track."""

    model_config = ConfigDict(frozen=True)

    id: str
    path: str | None = None
    camera: str | None = None
    box: tuple[int, int, int, int] | None = None
    frame: int | None = None
    time: float | None = None
    track: int | None = None
    start: float | None = None
    end: float | None = None
    metadata: dict[str, JsonValue] = {}


class Match(Person):
    rank: int
    score: float
    _explain: Callable[[], Explanation] = PrivateAttr()

    @cached_property
    def explanation(self) -> Explanation:
        """Worked out when first read."""
        return self._explain()

    def as_dict(self, explain: bool = False) -> dict[str, Any]:
        """Plain data for JSON. Fields that do not apply are left out."""
        fields = {"rank": self.rank, "path": self.path, "score": self.score} | self.model_dump(exclude_defaults=True)
        return fields | {"explanation": self.explanation.model_dump()} if explain else fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and self.model_dump() == other.model_dump()

    def __getstate__(self) -> dict[Any, Any]:
        """A pickled match takes its explanation along, and leaves the gallery behind."""
        return super().__getstate__() | {
            "__dict__": vars(self) | {"explanation": self.explanation},
            "__pydantic_private__": {},
        }
