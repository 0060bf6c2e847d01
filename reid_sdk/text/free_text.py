"""What channels that read free text are given: nothing about the person, and nothing denied or doubted."""

from itertools import groupby

from reid_sdk.text.ledger import Ledger
from reid_sdk.text.lexer import Lexeme, Piece, Span, within

_ENDS_A_RUN = frozenset({"person", "subject", "stop"})
_NEUTRAL = {"his": "their", "her": "their"}


def free_text(ledger: Ledger, pieces: list[Piece], span: Span) -> str:
    """The stretch, less its subjects: "a tall man in a red coat" and "she wears a red coat" both give "red coat"."""
    runs = groupby(
        within(ledger.lexemes, span), lambda lexeme: ledger.is_open(lexeme) and lexeme.word_class not in _ENDS_A_RUN
    )
    return ", ".join(filter(None, (_in_words(list(run), pieces) for is_kept, run in runs if is_kept)))


def _in_words(run: list[Lexeme], pieces: list[Piece]) -> str:
    """From its first word that says something to its last."""
    telling = [lexeme for lexeme in run if lexeme.meaning.reason or lexeme.word_class == "carry"]
    if not telling:
        return ""
    words = [piece.word for piece in within(pieces, (telling[0].span[0], telling[-1].span[1]))]
    text = " ".join(_NEUTRAL.get(word, word) for word in words).replace(" ,", ",")
    return text if any(character.isalpha() for character in text) else ""
