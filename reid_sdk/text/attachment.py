"""Decides which garment each colour or pattern belongs to, and tags lexemes with the grammar's terminals.

Lexemes are spelt as a string with a letter each, so that these rules can be read as regular expressions.
"""

import re
from collections.abc import Iterator

from reid_sdk.text.lexer import Lexeme

Tagged = tuple[str, Lexeme]
NOT_ABOUT_SKIN = "would describe a person's skin. Queries describe clothing, hair and carried things."
_LETTERS = {"quality": "q", "garment": "G", "standalone": "S", "not": "!", "or": "|", "and": "&", "comma": ",",
            "with": "w", "is": "=", "person": "P", "boundary": "."}  # fmt: skip
_RUN = r"[qn](?:[&|,]*!?[qn])*"  # q is a colour or pattern, n a pattern's noun: "stripes"
_TRAILING = re.compile(rf"(?P<link>,?[w=]*)(?P<run>(?:!=?w?)?{_RUN})")
_LEADING = re.compile(rf"(?P<run>{_RUN})?(?P<garment>G)")


def tag(lexemes: list[Lexeme]) -> list[Tagged]:
    lexemes = _with_standalones_last(lexemes)
    letters = _spell(lexemes)
    tagged: list[Tagged] = []
    position, without = 0, False
    while position < len(letters):
        letter, lexeme = letters[position], lexemes[position]
        if letter in "qnG":
            position = _clause(lexemes, letters, position, tagged)
            continue
        position += 1
        if letter == "S":
            tagged.append(("STANDALONE", lexeme))
        elif letter == "!":
            without = lexeme.text.casefold() == "without"
            if tagged and tagged[-1][0] == "_OR":
                tagged[-1] = "_OR_NO", lexeme
            else:
                tagged.append(("_NO", lexeme))
        elif letter == "|":
            tagged.append(("_OR", lexeme))
        elif letter == "&" and without and letters[position:].startswith("G") and not lexemes[position].after_filler:
            tagged.append(("_OR", lexeme))  # "without hat and bag", but not "without hat and a bag"
        elif tagged and tagged[-1][0] != "_NO":
            without = False
    return tagged


def _spell(lexemes: list[Lexeme]) -> str:
    return "".join("n" if lexeme.meaning.is_noun else _LETTERS[lexeme.kind] for lexeme in lexemes)


def _with_standalones_last(lexemes: list[Lexeme]) -> list[Lexeme]:
    """In "red short-sleeved shirt", the plugin's word is a clause of its own."""
    inside = {found.end() - 1 for found in re.finditer(r"(?<=q)S(?=[qG])", _spell(lexemes))}
    return [lexeme for _, lexeme in sorted(enumerate(lexemes), key=lambda item: item[0] in inside)]


def _clause(lexemes: list[Lexeme], letters: str, start: int, tagged: list[Tagged]) -> int:
    """Tag one garment with the qualities before and after it. Returns where it ends."""
    if not (leading := _LEADING.match(letters, start)):
        if re.match(rf"{_RUN}P", letters[start:]):
            raise lexemes[start].error(NOT_ABOUT_SKIN)
        raise lexemes[start].error(
            f"needs a garment, as in '{lexemes[start].text} shirt' or '{lexemes[start].text} clothes'."
        )
    garment = leading.start("garment")
    tagged += [*_qualities(lexemes, letters, start, garment), ("GARMENT", lexemes[garment])]
    trailing = _TRAILING.match(letters, garment + 1)
    if not trailing or not (length := _trailing_length(trailing, is_bare=garment == start)):
        return garment + 1
    first = trailing.start("run")
    tagged += [("_WHICH_IS", lexemes[garment]), *_qualities(lexemes, letters, first, first + length)]
    tagged.append(("_END", lexemes[garment]))
    return first + length


def _trailing_length(trailing: re.Match[str], is_bare: bool) -> int:
    """How much of the run after a garment describes it, and not the next garment."""
    link, run, following = trailing["link"], trailing["run"], trailing.string[trailing.end() :][:1]
    if following == "P":
        return 0
    if following != "G":
        # In "red shirt, black" the speaker may have left out a garment.
        return len(run) if is_bare or link.strip(",") or "q" not in run or "!" in run else 0
    if noun := re.match(r".*n(?=[&,])", run):  # shirt with white stripes and blue jeans
        return noun.end() if "w" in link else 0
    joiner = "[&,]" if "=" in link else "," if is_bare and link in ("", "w") else None
    before = joiner and re.match(rf"(.*?[qn]){joiner}", run)  # shirt was red, black pants
    return before.end(1) if before and (link != "w" or "&" not in run) else 0


def _qualities(lexemes: list[Lexeme], letters: str, start: int, end: int) -> Iterator[Tagged]:
    for position in range(start, end):
        if letters[position] in "qn":
            yield "QUALITY", lexemes[position]
        elif letters[position] == "!":
            yield "_NOT", lexemes[position]
        elif letters[position] == "|" or re.match(r",q(,q)*,?\|", letters[position:end]):  # red, pink or orange
            yield "_EITHER", lexemes[position]
