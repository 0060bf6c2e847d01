"""Understands a description, with the words and abilities of one profile's channels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from reid_sdk.core.attributes import Attribute, Phrase, Sentence
from reid_sdk.core.labels import BODY
from reid_sdk.errors import QueryError, suggestion
from reid_sdk.plugin.catalogue import Catalogue
from reid_sdk.plugin.channel import Channel
from reid_sdk.text import grammar, reasons, vocabulary
from reid_sdk.text.channel_words import all_phrases
from reid_sdk.text.free_text import free_text
from reid_sdk.text.ledger import Ledger
from reid_sdk.text.lexer import Lexer, Piece
from reid_sdk.text.reading import Reader
from reid_sdk.text.syntax import AllOf, Condition, Has, by_region, conditions_in, region_of
from reid_sdk.text.understanding import Clause, Ignored, Understanding
from reid_sdk.text.vocabulary import Meaning, Words

MAX_LENGTH = 1000
_SUGGESTED = frozenset({"colour", "shade", "pattern", "motif", "quality", "garment", "feature"})
_NAMES_NO_CLOTHING = "The query names no clothing. Try something like 'red shirt, black pants'."


class Language:
    def __init__(
        self,
        channels: Iterable[Channel],
        catalogue: Catalogue,
        regions: Sequence[str],
        parser_name: str,
        can_judge: Callable[[Attribute, str], bool],
    ) -> None:
        self.regions, self.parser_name, self._can_judge = regions, parser_name, can_judge
        self.phrases: Mapping[Words, Meaning] = all_phrases(channels, catalogue)
        self._lexer, self._problems = Lexer(self.phrases), catalogue.problems

    def can_judge(self, attribute: Attribute, region: str) -> bool:
        return self._can_judge(attribute, region)

    def words(self) -> list[str]:
        """The phrases worth suggesting to someone who is typing."""
        return [
            " ".join(phrase)
            for phrase, meaning in self.phrases.items()
            if meaning.word_class in _SUGGESTED
            and set(meaning.regions) <= set(self.regions)
            and (meaning.word_class != "feature" or meaning.attributes)
        ]

    def understand(self, text: str, strict: bool = False) -> Understanding:
        """With `strict`, whatever would be ignored or corrected is a QueryError, save "a man" and the like."""
        if len(text) > MAX_LENGTH:
            raise QueryError(f"The query has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
        pieces = self._lexer.pieces(text)
        ledger = Ledger(text, self._lexer.lexemes(pieces))
        condition = Reader(self, ledger).description(grammar.parse(ledger.lexemes))
        parts = [] if condition is None else condition.parts if isinstance(condition, AllOf) else [condition]
        texts, ignored = self._offered_to_channels(ledger, pieces)
        clauses = sorted(map(_clause, by_region(parts).values()), key=lambda one: one.text)
        clauses += [_clause([one]) for one in texts]
        ignored = sorted([*ignored, *_corrections(text, pieces)], key=lambda one: one.span)
        faults = [one for one in ignored if not ledger.is_tolerated(one)]
        if not clauses or (strict and faults):
            raise self._error(faults, is_usable=bool(clauses))
        return Understanding(clauses, ignored)

    def _offered_to_channels(self, ledger: Ledger, pieces: list[Piece]) -> tuple[list[Has], list[Ignored]]:
        """Conditions for the channels that read free text, and the stretches that none of them takes."""
        ignored, whole = ledger.ignored(), (0, len(ledger.text))
        phrases = {one: Phrase(text) for one in ignored if (text := free_text(ledger, pieces, one.span))}
        if (text := free_text(ledger, pieces, whole)) and self.can_judge(Sentence(text), BODY):
            return [Has(BODY, Sentence(text), span=whole)], [one for one in ignored if one not in phrases]
        taken = {one: phrase for one, phrase in phrases.items() if self.can_judge(phrase, BODY)}
        conditions = dict.fromkeys(Has(BODY, phrase, span=one.span) for one, phrase in taken.items())
        return list(conditions), [one for one in ignored if one not in taken]

    def _error(self, ignored: list[Ignored], is_usable: bool) -> QueryError:
        if not ignored:
            return QueryError(_NAMES_NO_CLOTHING)
        # A word for the person is seldom the cause, if there is another.
        first = min(ignored, key=lambda one: one.reason == reasons.PERSONAL)
        if first.correction:
            first = replace(first, reason=f"{reasons.UNKNOWN}. Did you mean '{first.correction}'?")
        elif first.reason == reasons.UNKNOWN:
            hint = suggestion(first.text.casefold(), vocabulary.worth_correcting(self.phrases))
            first = replace(first, reason=f"{first.reason}.{hint or ''.join(f' {one}' for one in self._problems)}")
        message = f"{first.text!r} (at character {first.span[0] + 1}) {first.reason}"
        message += "" if message.endswith((".", "?")) else "."
        return QueryError(message if is_usable else f"{message} {_NAMES_NO_CLOTHING}", first.span)


def _clause(parts: list[Condition]) -> Clause:
    condition = AllOf(tuple(parts))
    span = min(has.span for has in conditions_in(condition))
    return Clause(str(condition), region_of(condition), span, condition)


def _corrections(text: str, pieces: list[Piece]) -> list[Ignored]:
    return [
        Ignored(text[slice(*piece.span)], piece.span, f"read as '{piece.word}'", piece.word)
        for piece in pieces
        if piece.is_corrected
    ]
