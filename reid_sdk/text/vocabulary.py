"""The table of known phrases: ours from reid_sdk_grammar, CSS colour names, and plugins' words."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import webcolors

from reid_sdk.core.attributes import Colour, Pattern

PIECE = re.compile(
    r"rgb\s*\([^()]*\)?|#\w*|w/(?!\w)|[^\W_]+(?:['\u2019][^\W_]+)?|[^\s_\-\u2010-\u2015\"'\u2018-\u201f()\[\]]|\n", re.I
)
Phrase = tuple[str, ...]
_CSS = frozenset(webcolors.names("css3")) | {"rebeccapurple"}
_SHADE_BLENDS = {"light": (255, 0.5), "pale": (235, 0.6), "dark": (0, 0.5), "bright": (0, 0.0)}
_SHADES_ALONE = {"light": (220, 220, 220), "pale": (220, 220, 220), "dark": (40, 40, 40), "bright": (255, 140, 0)}


@dataclass(frozen=True)
class Meaning:
    """`kind` is quality, shade, garment, standalone, refused, abbreviation, or a kind of function word."""

    kind: str
    value: Any = None
    is_noun: bool = False


def normalised(piece: str) -> str:
    return unicodedata.normalize("NFKC", piece).casefold().replace("\u2019", "'")


def phrase_of(text: str) -> Phrase:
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


def _listed(text: str) -> list[Phrase]:
    return [phrase_of(item.strip()) for item in text.split(",") if item.strip()]


@cache
def abbreviations() -> dict[Phrase, Phrase]:
    return {phrase_of(short): phrase_of(long) for short, long in _data()["abbreviations"].items()}


@cache
def core_phrases() -> dict[Phrase, Meaning]:
    data = _data()
    phrases = dict.fromkeys(abbreviations(), Meaning("abbreviation"))
    phrases |= {(name,): Meaning("quality", (Colour(name, _css_rgb(name)),)) for name in sorted(_CSS)}
    for reason, words in data["refused"].items():
        phrases |= dict.fromkeys(_listed(words), Meaning("refused", reason))
    for kind, words in data["function_words"].items():
        phrases |= dict.fromkeys(_listed(words), Meaning(kind))
    phrases |= {(",",): Meaning("comma"), ("\n",): Meaning("boundary")}
    for regions, words in data["garments"].items():
        for *start, last in _listed(words):
            for form in (last, last + ("es" if last.endswith(("s", "sh", "ch")) else "s")):
                phrases.setdefault((*start, form), Meaning("garment", tuple(regions.split())))
    for shade, words in data["shades"].items():
        phrases |= dict.fromkeys(_listed(words), Meaning("shade", shade))
    for names, forms in data["patterns"].items():
        for form, words in forms.items():
            phrases |= dict.fromkeys(
                _listed(words), Meaning("quality", tuple(map(Pattern, names.split())), form == "nouns")
            )
    for full_name, words in data["colours"].items():
        *shade, name = full_name.split()
        colour = shaded(Colour(name, _css_rgb(name)), *shade) if shade else Colour(name, _css_rgb(name))
        for phrase in _listed(words):
            own_rgb = _css_rgb("".join(phrase)) if "".join(phrase) in _CSS else colour.rgb
            phrases[phrase] = Meaning("quality", (Colour(name, own_rgb, colour.shade),))
            for joined in ("light", "dark", "pale"):
                if len(phrase) == 1 and joined + phrase[0] in _CSS:
                    phrases[(joined + phrase[0],)] = Meaning("quality", (shaded(colour, joined),))
    return phrases


def css_colour(words: Phrase) -> Meaning | None:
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
