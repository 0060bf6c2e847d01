"""The table of known phrases: the vocabulary of reid_sdk_grammar, and CSS colour names."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from itertools import chain
from typing import Any, Literal

import webcolors

from reid_sdk.core.attributes import Attribute, Colour, Pattern
from reid_sdk.text import reasons

PIECE = re.compile(
    r"rgb\s*\([^()]*\)?|#\w*|w/o\b|w/|(?:[^\W_]|[\u0300-\u036f])+(?:['\u2019]t\b)?|(?<=\s)[-\u2013](?=\s)|\n"
    r"|[^\s_\-\u2010-\u2013\"'\u2018-\u201f]",
    re.I,
)
Words = tuple[str, ...]
_CSS = frozenset(webcolors.names("css3")) | {"rebeccapurple"}
_SHADE_BLENDS = {"light": (255, 0.5), "pale": (235, 0.6), "dark": (0, 0.5), "bright": (0, 0.0)}
_SHADES_ALONE = {"light": (220, 220, 220), "pale": (220, 220, 220), "dark": (40, 40, 40), "bright": (255, 140, 0)}


_NOUN_CLASSES = ("anyone", "person", "aspect", "body", "part", "thing")
_IGNORED = {
    "anyone": ("person", None),
    "person": ("person", reasons.PERSONAL),
    "aspect": ("thing", reasons.PERSONAL),
    "size": ("trait", reasons.PERSONAL),
    "trait": ("trait", reasons.PERSONAL),
    "body": ("thing", reasons.NOT_WORN),
    "thing": ("thing", reasons.NOT_WORN),
    "action": ("action", reasons.NOT_WORN),
    "beside": ("beside", reasons.NOT_WORN),
    "held": ("held", reasons.NOT_WORN),
    "style": ("style", reasons.STYLE),
    "part": ("part", reasons.DETAIL),
    "doubt": ("doubt", reasons.NOT_SEEN),
}
"""For each group of ignored words, its class in the grammar and the reason that is reported."""
_CORRECTED_CLASSES = (
    "colour", "shade", "garment", "pattern", "motif", "quality", "feature", "abbreviation", "wear", "carry", "person",
)  # fmt: skip
_PUNCTUATION = {",": "comma", "-": "comma", "\u2013": "comma", "\u2014": "comma", "\n": "stop"}


@dataclass(frozen=True)
class Meaning:
    word_class: str
    """As query.lark knows it, or "shade", "filler" or "abbreviation", which the lexer resolves."""
    reason: str | None = None
    """What is reported if the word goes unused. Function words have none."""
    attributes: tuple[Attribute, ...] = ()
    """What it says of a garment. Several are alternatives, as for "striped"."""
    regions: tuple[str, ...] = ()
    name: str = ""
    """The kind of a garment, the usual name of a feature, cut or shade, or an ignored word's group."""
    is_specific: bool = False
    """It names only some of what its kind or region covers, as "jeans" and "jacket" do."""
    is_outer: bool = False
    is_small: bool = False


def normalised(piece: str) -> str:
    return unicodedata.normalize("NFKC", piece).casefold().replace("\u2019", "'")


def words_of(text: str) -> Words:
    return tuple(normalised(piece) for piece in PIECE.findall(text))


def _css_rgb(name: str) -> tuple[int, int, int]:
    red, green, blue = (102, 51, 153) if name == "rebeccapurple" else webcolors.name_to_rgb(name)
    return red, green, blue


def shaded(colour: Colour, shade: str) -> Colour:
    if shade + colour.name in _CSS and shade + colour.name != "darkgrey":  # CSS's is lighter than its grey
        return Colour(colour.name, _css_rgb(shade + colour.name), shade)
    target, amount = _SHADE_BLENDS[shade]
    red, green, blue = (round(level + (target - level) * amount) for level in colour.rgb)
    return Colour(colour.name, (red, green, blue), shade)


def shade_alone(shade: str) -> Colour:
    """As in "dark hair": any hue."""
    return Colour("light" if shade == "pale" else shade, _SHADES_ALONE[shade])


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(resources.files("reid_sdk_grammar").joinpath("vocabulary.toml").read_text("utf-8"))


def _listed(text: str) -> list[Words]:
    return [words_of(item.strip()) for item in text.split(",") if item.strip()]


@cache
def abbreviations() -> dict[Words, Words]:
    return {words_of(short): words_of(long) for short, long in _data()["abbreviations"].items()}


@cache
def word_list(name: Literal["unshared", "tolerated"]) -> frozenset[Words]:
    return frozenset(_listed(_data()[name]["words"]))


def _nouns(text: str) -> Iterator[Words]:
    for *start, last in _listed(text):
        yield (*start, last)
        if not last.endswith("s") or last.endswith("ss"):
            yield (*start, last + ("es" if last.endswith(("s", "sh", "ch", "x")) else "s"))


def colour_meaning(*colours: Colour) -> Meaning:
    return Meaning("colour", reasons.NO_GARMENT, colours)


def _colours() -> Iterator[tuple[Words, Meaning]]:
    yield from (((name,), colour_meaning(Colour(name, _css_rgb(name)))) for name in sorted(_CSS))
    for shade, words in _data()["shades"].items():
        yield from ((phrase, Meaning("shade", name=shade)) for phrase in _listed(words))
    for full_name, words in _data()["colours"].items():
        *shade, name = full_name.split()
        colour = shaded(Colour(name, _css_rgb(name)), *shade) if shade else Colour(name, _css_rgb(name))
        for phrase in _listed(words):
            own_rgb = _css_rgb("".join(phrase)) if "".join(phrase) in _CSS else colour.rgb
            yield phrase, colour_meaning(Colour(name, own_rgb, colour.shade))
            for joined in ("light", "dark", "pale"):
                if len(phrase) == 1 and joined + phrase[0] in _CSS:
                    yield (joined + phrase[0],), colour_meaning(shaded(colour, joined))


def _other_qualities() -> Iterator[tuple[Words, Meaning]]:
    for names, forms in _data()["patterns"].items():
        for form, words in forms.items():
            word_class, patterns = "pattern" if form == "adjectives" else "motif", tuple(map(Pattern, names.split()))
            meaning = Meaning(word_class, reasons.NO_GARMENT, patterns, is_small=form == "marks")
            yield from ((phrase, meaning) for phrase in _listed(words))
    for table, word_class in {"features": "feature", "cuts": "cut"}.items():
        for name, words in _data()[table].items():
            yield from ((phrase, Meaning(word_class, reasons.STYLE, name=name)) for phrase in _listed(words))


def _garments() -> Iterator[tuple[Words, Meaning]]:
    garment = Meaning("garment", reasons.OUT_OF_PLACE)
    for table in ("regions", "garments", "outer_garments"):
        for regions, words in _data()[table].items():
            meaning = replace(
                garment,
                regions=tuple(regions.split()),
                is_specific=table != "regions",
                is_outer=table == "outer_garments",
            )
            yield from ((phrase, meaning) for phrase in _nouns(words))
    for name, kind in _data()["kinds"].items():
        for form in ("names", "examples"):
            meaning = replace(garment, regions=(kind["region"],), name=name, is_specific=form == "examples")
            yield from ((phrase, meaning) for phrase in _nouns(kind.get(form, "")))


def _unsearchable() -> Iterator[tuple[Words, Meaning]]:
    for group, words in _data()["ignored"].items():
        meaning = Meaning(*_IGNORED[group], name=group)
        yield from ((phrase, meaning) for phrase in (_nouns if group in _NOUN_CLASSES else _listed)(words))
    for word_class, words in _data()["function_words"].items():
        yield from ((phrase, Meaning(word_class)) for phrase in _listed(words))
    yield from (((mark,), Meaning(word_class)) for mark, word_class in _PUNCTUATION.items())


@cache
def core_phrases() -> dict[Words, Meaning]:
    """Where a phrase is listed twice, its searchable meaning wins."""
    phrases = dict(chain(_unsearchable(), _garments(), _other_qualities(), _colours()))
    return phrases | dict.fromkeys(abbreviations(), Meaning("abbreviation"))


def css_colour(words: Words) -> Meaning | None:
    """A CSS name spelt with spaces, such as "dodger blue"."""
    return core_phrases()[("".join(words),)] if "".join(words) in _CSS else None


def literal_colour(piece: str) -> Colour | None:
    """From "#1e90ff", "#19f" or "rgb(30, 144, 255)"; None if it is malformed."""
    if re.fullmatch(r"#([0-9a-f]{3}){1,2}", piece):
        red, green, blue = webcolors.hex_to_rgb(piece)
    elif levels := re.fullmatch(r"rgb\s*\(\s*([0-9]{1,3})[,\s]+([0-9]{1,3})[,\s]+([0-9]{1,3})\s*\)", piece):
        red, green, blue = map(int, levels.groups())
    else:
        return None
    return Colour(f"#{red:02x}{green:02x}{blue:02x}", (red, green, blue)) if max(red, green, blue) < 256 else None


def is_in_a_css_name(word: str) -> bool:
    """As "steel" is, in "light steel blue"."""
    return any(f"{word}{ending}" in _CSS for ending in _data()["colours"])


def worth_correcting(phrases: Mapping[Words, Meaning]) -> list[str]:
    """The words that a misspelling may stand for, the likeliest first."""
    rare = _CSS - {word for words in _data()["colours"].values() for phrase in _listed(words) for word in phrase}
    words = [
        (_CORRECTED_CLASSES.index(meaning.word_class), phrase[-1])
        for phrase, meaning in phrases.items()
        if meaning.word_class in _CORRECTED_CLASSES and (len(phrase) == 1 or meaning.word_class == "feature")
    ]
    ordered = [word for _, word in sorted(words, key=lambda item: item[0]) if word not in rare]
    return list(dict.fromkeys([*ordered, "turquoise", "magenta", "fuchsia", "coloured", "colored"]))
