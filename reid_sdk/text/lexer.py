"""Text to a list of meanings, by the longest known phrase."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from reid_sdk.core.attributes import Colour
from reid_sdk.text import reasons, vocabulary
from reid_sdk.text.spelling import Speller
from reid_sdk.text.vocabulary import Meaning, Words, colour_meaning

Span = tuple[int, int]
"""A stretch of the description, as in `text[start:end]`."""
_CONTRACTIONS = {"s": "is", "re": "are", "m": "am", "ve": "have", "d": "had", "ll": "would"}
_USUAL_COLOURS = {"denim", "jean", "hi", "high"}
"""Words for a cloth, such as "hi vis", whose usual colour gives way to one that is named."""
_SKIN_COLOURS = {("black",), ("white",), ("brown",)}
_ADJECTIVES = frozenset({"colour", "pattern", "cut", "style", "feature"})
_SKIN = Meaning("person", reasons.PERSONAL)
_UNKNOWN, _NUMBER = Meaning("unknown", reasons.UNKNOWN), Meaning("trait", reasons.UNKNOWN)


@dataclass(frozen=True, eq=False)
class Lexeme:
    meaning: Meaning
    words: Words
    span: Span

    @property
    def word_class(self) -> str:
        return self.meaning.word_class


@dataclass(frozen=True)
class Piece:
    """A word or a mark. If it `is_corrected`, `word` is not what was typed."""

    word: str
    span: Span
    is_corrected: bool = False


def within[Part: (Lexeme, Piece)](parts: list[Part], span: Span) -> list[Part]:
    """Those that start in the span."""
    start, end = (bisect_left(parts, place, key=lambda part: part.span[0]) for place in span)
    return parts[start:end]


class Lexer:
    def __init__(self, phrases: Mapping[Words, Meaning]) -> None:
        self.phrases = phrases
        self._known = {word for phrase in phrases for word in phrase}
        self._longest = max(map(len, phrases))

    @cached_property
    def _speller(self) -> Speller:
        return Speller(vocabulary.worth_correcting(self.phrases))

    def pieces(self, text: str) -> list[Piece]:
        pieces: list[Piece] = []
        for found in vocabulary.PIECE.finditer(text):
            word, (start, end) = vocabulary.normalised(found[0]), found.span()
            if pieces and word in _CONTRACTIONS and text[pieces[-1].span[1] : start] in ("'", "\u2019"):
                pieces.append(Piece(_CONTRACTIONS[word], (start, end)))
            elif pieces and self._is_one_word(pieces[-1].word, word):  # "check ered"
                first = pieces.pop()
                pieces.append(Piece(first.word + word, (first.span[0], end), is_corrected=True))
            else:
                pieces.append(Piece(word, (start, end)))
        return [self._corrected(piece) for piece in pieces]

    def _is_one_word(self, first: str, second: str) -> bool:
        whole = first + second
        return (
            (whole,) in self.phrases
            and not {first, second} <= self._known
            and not vocabulary.css_colour((first, second))
        )

    def _corrected(self, piece: Piece) -> Piece:
        if piece.word in self._known or vocabulary.is_in_a_css_name(piece.word):
            return piece
        correction = self._speller.correction(piece.word)
        return Piece(correction, piece.span, is_corrected=True) if correction else piece

    def lexemes(self, pieces: list[Piece]) -> list[Lexeme]:
        lexemes = _with_colours_joined([one for one in self._looked_up(pieces) if one.word_class != "filler"])
        return _with_skin_colours_marked(lexemes)

    def _looked_up(self, pieces: list[Piece]) -> Iterator[Lexeme]:
        words, position = tuple(piece.word for piece in pieces), 0
        while position < len(words):
            phrase, meaning = self._longest_phrase(words[position : position + self._longest])
            span = (pieces[position].span[0], pieces[position + len(phrase) - 1].span[1])
            position += len(phrase)
            if meaning.word_class == "abbreviation":
                yield from (Lexeme(self.phrases[(word,)], (word,), span) for word in vocabulary.abbreviations()[phrase])
            else:
                yield Lexeme(meaning, phrase, span)

    def _longest_phrase(self, words: Words) -> tuple[Words, Meaning]:
        for length in range(len(words), 0, -1):
            if meaning := self.phrases.get(words[:length]) or vocabulary.css_colour(words[:length]):
                return words[:length], meaning
        if words[0].startswith(("#", "rgb")):
            colour = vocabulary.literal_colour(words[0])
            return words[:1], colour_meaning(colour) if colour else Meaning("style", reasons.BAD_COLOUR)
        return words[:1], _NUMBER if words[0][:1].isdigit() else _UNKNOWN


def _with_skin_colours_marked(lexemes: list[Lexeme]) -> list[Lexeme]:
    """In a list of particulars, such as "male, 30, black, red shirt", a lone black or white is no garment's."""
    if not any(lexeme.meaning.reason == reasons.PERSONAL for lexeme in lexemes):
        return lexemes
    classes = ["stop", "stop", *(lexeme.word_class for lexeme in lexemes), "stop", "stop"]

    def is_skin(place: int) -> bool:
        earlier, before, _, after, later = classes[place : place + 5]
        if before == "person":
            return after in ("comma", "colour")
        among_adjectives = earlier in _ADJECTIVES or (after == "comma" and later in _ADJECTIVES - {"colour"})
        return before == "comma" and after in ("comma", "stop") and not among_adjectives

    return [
        replace(lexeme, meaning=_SKIN) if lexeme.words in _SKIN_COLOURS and is_skin(place) else lexeme
        for place, lexeme in enumerate(lexemes)
    ]


def _with_colours_joined(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Makes one colour of "dark red", of "reddish brown" and of "black denim"."""
    result: list[Lexeme] = []
    for lexeme in reversed(lexemes):
        following = result[-1] if result and result[-1].word_class == "colour" else None
        if following and (colours := _joined(lexeme, following)):
            span = (lexeme.span[0], following.span[1])
            result[-1] = Lexeme(colour_meaning(*colours), lexeme.words + following.words, span)
        elif lexeme.word_class == "shade":
            result.append(replace(lexeme, meaning=colour_meaning(vocabulary.shade_alone(lexeme.meaning.name))))
        else:
            result.append(lexeme)
    return result[::-1]


def _joined(first: Lexeme, second: Lexeme) -> list[Colour]:
    """The alternatives that two neighbours stand for, or none if they are two colours side by side."""
    before, after = ([one for one in side.meaning.attributes if isinstance(one, Colour)] for side in (first, second))
    if first.word_class == "shade":
        return [vocabulary.shaded(colour, first.meaning.name) for colour in after]
    if not before or len(after) > 1:
        return []
    if second.words[0] in _USUAL_COLOURS or first.words[0] in _USUAL_COLOURS:
        return before if second.words[0] in _USUAL_COLOURS else after
    is_blend = first.words[-1].endswith("ish") or not {before[0].name, after[0].name} & {"black", "white"}
    return before + after if is_blend else []
