"""Keeps account of every word of a description: it is either used, or ignored for a reason."""

from collections.abc import Iterable, Iterator

from reid_sdk.text import reasons
from reid_sdk.text.lexer import Lexeme, Span
from reid_sdk.text.understanding import Ignored

_BREAKS = frozenset({"comma", "stop", "but", "open", "close"})
_NEUTRAL = {"he": "the person", "she": "the person", "hes": "the person is", "shes": "the person is",
            "him": "them", "his": "their", "her": "their"}  # fmt: skip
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

    def is_denied(self, stretch: Ignored) -> bool:
        return any(stretch.span[0] <= lexeme.span[0] < stretch.span[1] for lexeme in self._denied)

    def asks_for_any(self) -> bool:
        return bool(self._used - self._denied)

    def neutral_sentence(self, span: Span | None = None) -> str:
        """The description, or a stretch of it, without words for the person or what it denies or doubts."""
        within = [one for one in self.lexemes if span is None or span[0] <= one.span[0] < span[1]]
        sentence = " ".join(self._neutral_words(within))
        for mark in ",.;!?":
            sentence = sentence.replace(f" {mark}", mark)
        return sentence.strip(" ,;.")

    def _neutral_words(self, lexemes: list[Lexeme]) -> Iterator[str]:
        last = ""
        for lexeme in lexemes:
            reason, words = self.reason(lexeme), " ".join(lexeme.words)
            if lexeme in self._denied or reason not in (None, reasons.PERSONAL, *reasons.OPEN_TO_CHANNELS):
                continue
            if reason == reasons.PERSONAL:
                words = "person" if lexeme.word_class == "person" else ""
            if words.strip() and words != last:
                yield _NEUTRAL.get(last := words, words)
