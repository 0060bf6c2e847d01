"""Corrects obvious misspellings: one slip of the fingers, which leaves no ordinary English word."""

from collections.abc import Iterable
from functools import cache
from importlib import resources

_SHORTEST, _LONGEST = 4, 20


@cache
def _ordinary_words() -> frozenset[str]:
    lines = resources.files("reid_sdk_grammar").joinpath("not_misspelt.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _one_slip_apart(typed: str, word: str) -> bool:
    """A letter is missing, added, changed, or swapped with the next."""
    same = next((place for place, (one, other) in enumerate(zip(typed, word, strict=False)) if one != other), None)
    if same is None:
        return abs(len(typed) - len(word)) == 1
    typed, word = typed[same:], word[same:]
    return typed[1:] in (word, word[1:]) or typed == word[1:] or typed == word[1::-1] + word[2:]


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        """Of two words that are equally near, the earlier is chosen."""
        self._by_initial: dict[str, list[str]] = {}
        for word in words:
            if len(word) >= _SHORTEST:
                self._by_initial.setdefault(word[0], []).append(word)

    def correction(self, typed: str) -> str | None:
        if not _SHORTEST <= len(typed) <= _LONGEST or not typed.isalpha() or typed in _ordinary_words():
            return None
        alike = (word for word in self._by_initial.get(typed[0], ()) if abs(len(word) - len(typed)) <= 1)
        return next((word for word in alike if _one_slip_apart(typed, word)), None)
