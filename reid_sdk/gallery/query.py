"""What to search for."""

import os
from statistics import geometric_mean
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from reid_sdk.errors import QueryError, summarise

_GOOD_FOR_WORDS, _GOOD_FOR_PHOTOS = 0.5, 0.7


def as_list(value: Any) -> list[Any]:
    """Lets one picture stand where several may."""
    is_one = isinstance(value, str | bytes | os.PathLike | BaseModel) or not hasattr(value, "__iter__")
    return [] if value is None else [value] if is_one or getattr(value, "ndim", 4) < 4 else list(value)


class Query(BaseModel):
    """A description, photos of one person, or both.

    `images` are paths, RGB arrays, PIL images or descriptors, and `like` are ids of people in the gallery.
    `camera` is the camera that took the photos; it helps calibration and filters nothing.
    With `strict`, a description is refused if any of its words would be ignored or corrected.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    text: str | None = None
    images: Annotated[list[Any], BeforeValidator(as_list)] = []
    like: Annotated[list[str], BeforeValidator(as_list)] = []
    camera: str | None = None
    strict: bool = False

    def __init__(self, text: str | None = None, **fields: Any) -> None:
        try:
            super().__init__(text=text, **fields)
        except ValidationError as error:
            raise QueryError(f"Bad query: {summarise(error)}.") from error

    @property
    def good_score(self) -> float:
        """Roughly where good matches end. Strangers score higher against a photo than against words."""
        limits = [_GOOD_FOR_WORDS] * bool((self.text or "").strip()) + [_GOOD_FOR_PHOTOS] * bool(
            self.images or self.like
        )
        return round(geometric_mean(limits), 2) if limits else 0.0

    @property
    def is_empty(self) -> bool:
        return not ((self.text or "").strip() or self.images or self.like)
