"""Keeps account of every word of a description: it is either used, or ignored for a reason."""

from collections.abc import Iterable

from reid_sdk.text import reasons, vocabulary
from reid_sdk.text.lexer import Lexeme, within
from reid_sdk.text.understanding import Ignored

_BREAKS = frozenset({"comma", "stop", "but", "open", "close"})
_VAGUE = (reasons.NOT_WORN, reasons.UNKNOWN)


class Ledger:
    def __init__(self, text: str, lexemes: list[Lexeme]) -> None:
        self.text, self.lexemes = text, lexemes
        self._used: set[Lexeme] = set()
        self._reasons: dict[Lexeme, str] = {}
        self._denied: set[Lexeme] = set()

    def use(self, lexemes: Iterable[Lexeme]) -> None:
        self._used.update(lexemes)

    def ignore(self, lexemes: Iterable[Lexeme], reason: str) -> None:
        """Words for the person keep their own reason."""
        for lexeme in lexemes:
            self._used.discard(lexeme)
            if self._reasons.get(lexeme) != reasons.PERSONAL:
                self._reasons[lexeme] = reason

    def deny(self, lexemes: Iterable[Lexeme]) -> None:
        self._denied.update(lexemes)

    def reason(self, lexeme: Lexeme) -> str | None:
        return None if lexeme in self._used else self._reasons.get(lexeme, lexeme.meaning.reason)

    def ignored(self) -> list[Ignored]:
        """Neighbours that are ignored for one reason make one stretch, with the small words between them."""
        stretches: list[Ignored] = []
        may_extend = False
        for lexeme in self.lexemes:
            start = lexeme.span[0]
            if reason := self.reason(lexeme):
                last = stretches[-1] if may_extend else None
                if last and (reason == last.reason or (reason in _VAGUE and last.reason in _VAGUE)):
                    start, reason = stretches.pop().span[0], reason if reason == last.reason else reasons.NOT_WORN
                stretches.append(Ignored(self.text[start : lexeme.span[1]], (start, lexeme.span[1]), reason))
                may_extend = True
            elif lexeme in self._used or lexeme.word_class in _BREAKS:
                may_extend = False
        return stretches

    def is_tolerated(self, stretch: Ignored) -> bool:
        """Whether even a strict search passes over it."""
        words = [lexeme.words for lexeme in within(self.lexemes, stretch.span) if self.reason(lexeme)]
        return not stretch.correction and set(words) <= vocabulary.word_list("tolerated")

    def is_open(self, lexeme: Lexeme) -> bool:
        """Whether a channel that reads free text may be given it."""
        return lexeme not in self._denied and self.reason(lexeme) not in reasons.WITHHELD
