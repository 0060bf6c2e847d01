"""Stored people, and search results."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, JsonValue, PlainSerializer, PrivateAttr

from reid_sdk.scoring.explanation import Explanation

Time = Annotated[datetime, PlainSerializer(datetime.isoformat, return_type=str)]


class Person(BaseModel):
    """One sighting, and where it came from. `time`, `start` and `end` are seconds into the video."""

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
    when: Time | None = None
    """The wall-clock time of this picture. It has a time zone only if one is known."""
    when_from: str | None = None
    """Where that came from: "given", "container", "EXIF" or "file name"."""
    first_seen: Time | None = None
    last_seen: Time | None = None
    """The wall-clock times of `start` and `end`."""
    grey: bool = False
    """The picture has no colour, as with infrared at night."""


class Match(Person):
    rank: int
    score: float
    sightings: list[Match] = []
    """In a grouped search, the group's other sightings, in time order. Their ranks count within this list."""
    likely: bool | None = None
    """From `follow`: True if it is in the person's group, and False if it is merely possible."""
    _explain: Callable[[], Explanation] = PrivateAttr()

    @cached_property
    def explanation(self) -> Explanation:
        """Worked out when first read."""
        return self._explain()

    @property
    def is_group(self) -> bool:
        """Whether it comes from a grouped search, even with no other sightings."""
        return "sightings" in self.model_fields_set

    def as_dict(self, explain: bool = False) -> dict[str, Any]:
        """Plain data for JSON. Fields that do not apply are left out."""
        fields: dict[str, Any] = {"rank": self.rank, "path": self.path, "score": self.score}
        fields |= self.model_dump(exclude_defaults=True, exclude={"sightings"})
        if self.is_group:
            fields["sightings"] = [sighting.as_dict() for sighting in self.sightings]
        return fields | {"explanation": self.explanation.model_dump()} if explain else fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and self.model_dump() == other.model_dump()

    def __getstate__(self) -> dict[Any, Any]:
        """A pickled match takes its explanation along, and leaves the gallery behind."""
        return super().__getstate__() | {
            "__dict__": vars(self) | {"explanation": self.explanation},
            "__pydantic_private__": {},
        }


class Matches(list[Match]):
    """A list of matches, with the `notes` that a user needs to judge it, in sentences.

    `untimed` counts the sightings that a filter by time left out because they have no such time.
    """

    def __init__(self, matches: Iterable[Match] = (), notes: Iterable[str] = (), untimed: int = 0) -> None:
        super().__init__(matches)
        self.notes, self.untimed = list(notes), untimed
