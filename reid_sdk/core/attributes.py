"""What a text query can say about a region. Channels turn these into vectors."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Colour:
    """`name` is an everyday colour such as "red", a CSS name or a hex value; `rgb` includes the shade."""

    name: str
    rgb: tuple[int, int, int]
    shade: str | None = None
    """One of "light", "dark", "pale" and "bright"."""
    coverage: float = 1.0
    """The share of the garment expected to have it: a half in "black and white" or "white checkered"."""

    def __str__(self) -> str:
        return f"{self.shade} {self.name}" if self.shade else self.name


@dataclass(frozen=True)
class Pattern:
    """`name` is uniform, horizontal, vertical, checkered, dots or print."""

    name: str

    def __str__(self) -> str:
        return PATTERN_PHRASES[self.name]


PATTERN_PHRASES = {
    "uniform": "plain",
    "horizontal": "horizontally striped",
    "vertical": "vertically striped",
    "checkered": "checkered",
    "dots": "dotted",
    "print": "printed",
}


@dataclass(frozen=True)
class Word:
    """A word or phrase that a channel adds to the query language, with the vector that it stands for.

    With a `region`, it is a clause by itself ("short sleeves"); without, it describes a garment ("shiny").
    A word that `narrows` its region is a kind of garment ("shorts"), which takes colours and patterns as "pants" does.
    """

    name: str
    vector: Sequence[float]
    region: str | None = None
    synonyms: Sequence[str] = ()
    narrows: bool = False

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Present:
    """The region is there at all."""

    def __str__(self) -> str:
        return "present"


@dataclass(frozen=True)
class Together:
    """All that a description says of one garment, such as red and checkered, for a channel that judges it as one."""

    parts: tuple[Attribute, ...]

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))


@dataclass(frozen=True)
class Phrase:
    """Free text, such as "pushing a pram", which holds what the grammar does not know. It is asked of `body`."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Sentence:
    """The whole description, for a model of pictures and text. It is asked of `body`, in place of each `Phrase`.

    Words for the person's sex, age, build, skin or ethnicity are gone, and so is what was denied or doubted.
    """

    text: str

    def __str__(self) -> str:
        return self.text


Attribute = Colour | Pattern | Word | Present | Together | Phrase | Sentence
