"""Text to a list of meanings, by the longest known phrase."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from reid_sdk.core.attributes import Colour
from reid_sdk.errors import QueryError
from reid_sdk.text import vocabulary
from reid_sdk.text.vocabulary import Meaning, Phrase

_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Lexeme:
    meaning: Meaning
    text: str
    span: tuple[int, int]
    after_filler: bool = False

    @property
    def kind(self) -> str:
        return self.meaning.kind

    def error(self, complaint: str) -> QueryError:
        return QueryError(f"{self.text!r} (at character {self.span[0] + 1}) {complaint}", self.span)


def lex(text: str, phrases: Mapping[Phrase, Meaning], hint: Callable[[str], str]) -> list[Lexeme]:
    """`hint` is asked what to say about an unknown word."""
    pieces = list(vocabulary.PIECE.finditer(text))
    words = tuple(vocabulary.normalised(piece[0]) for piece in pieces)
    lexemes: list[Lexeme] = []
    position, after_filler = 0, False
    while position < len(words):
        length, meaning = _longest(words[position : position + _LONGEST_PHRASE], phrases)
        span = (pieces[position].start(), pieces[position + length - 1].end())
        lexeme = Lexeme(meaning, text[slice(*span)], span, after_filler)
        phrase, position = words[position : position + length], position + length
        after_filler = meaning.kind == "filler"
        if meaning.kind == "unknown":
            raise lexeme.error(f"is not a known word.{hint(phrase[0])}")
        if meaning.kind == "refused":
            raise lexeme.error(f"{meaning.value}.")
        if phrase in vocabulary.abbreviations() and not _garment_follows(words[position:], phrases, meaning):
            lexemes += [replace(lexeme, meaning=phrases[(word,)]) for word in vocabulary.abbreviations()[phrase]]
        elif not after_filler:
            lexemes.append(lexeme)
    return _with_shades_applied(lexemes)


def _longest(words: Phrase, phrases: Mapping[Phrase, Meaning]) -> tuple[int, Meaning]:
    for length in range(len(words), 0, -1):
        if meaning := phrases.get(words[:length]) or vocabulary.css_colour(words[:length]):
            return length, meaning
    if words[0].startswith(("#", "rgb")):
        colour = vocabulary.literal_colour(words[0])
        return 1, Meaning("quality", (colour,)) if colour else Meaning(
            "refused", "is not a colour like #1e90ff or rgb(30, 144, 255)"
        )
    return 1, Meaning("unknown")


def _garment_follows(words: Phrase, phrases: Mapping[Phrase, Meaning], meaning: Meaning) -> bool:
    """ "Blonde" is a colour in "blonde hair", and a whole clause in "blonde woman"."""
    return meaning.kind == "quality" and bool(words) and _longest(words[:_LONGEST_PHRASE], phrases)[1].kind == "garment"


def _with_shades_applied(lexemes: list[Lexeme]) -> list[Lexeme]:
    result: list[Lexeme] = []
    for lexeme in reversed(lexemes):
        if lexeme.kind == "shade":
            following = result[-1] if result else None
            if following and following.kind == "quality" and isinstance(colour := following.meaning.value[0], Colour):
                result[-1] = replace(
                    following, meaning=Meaning("quality", (vocabulary.shaded(colour, lexeme.meaning.value),))
                )
                continue
            lexeme = replace(lexeme, meaning=Meaning("quality", (vocabulary.shade_alone(lexeme.meaning.value),)))
        result.append(lexeme)
    return result[::-1]
