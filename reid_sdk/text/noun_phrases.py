"""Gathers each noun of a parsed list with the qualities that belong to it, wherever they stand."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from lark import Token, Tree

from reid_sdk.text import reasons, vocabulary
from reid_sdk.text.grammar import classes_of, lexemes_of, subtrees, tokens
from reid_sdk.text.ledger import Ledger
from reid_sdk.text.lexer import Lexeme

TOP, OUTFIT = ("upper_clothes",), ("upper_clothes", "pants")


@dataclass(frozen=True)
class Quality:
    """One word, or alternatives as in "grey or navy"."""

    options: tuple[Lexeme, ...]
    is_denied: bool = False

    def is_a(self, *classes: str) -> bool:
        return self.options[0].word_class in classes


@dataclass
class NounPhrase:
    """`head` is None for a garment that goes unnamed, as in "dressed in black". No `regions` means no garment."""

    head: Lexeme | None
    regions: tuple[str, ...]
    qualities: list[Quality]
    lexemes: list[Lexeme]
    is_beneath: bool = False
    is_described_after: bool = False
    joiner: list[str] = field(default_factory=list)
    """The classes of the words that join it to the one before."""
    stated: list[Quality] = field(default_factory=list)
    """The qualities that follow "is"."""

    @property
    def colours(self) -> list[Quality]:
        return [quality for quality in self.qualities if quality.is_a("colour") and not quality.is_denied]

    @property
    def is_patterned(self) -> bool:
        return any(quality.is_a("pattern", "motif") for quality in self.qualities)

    @property
    def shares_colours(self) -> bool:
        has_its_own = bool(self.head and self.head.words in vocabulary.word_list("unshared"))
        return self.regions not in ((), ("hair",)) and not has_its_own


def qualities_of(tree: Tree | None) -> list[Quality]:
    qualities: list[Quality] = []
    children = [child for child in tree.children if isinstance(child, Token)] if tree else []
    joiners = [index for index, child in enumerate(children) if child.type in ("JOINS", "CONTINUES", "DENIED")]
    for index, child in enumerate(children):
        if index in joiners:
            continue
        joiner = classes_of(children[index - 1]) if index - 1 in joiners else []
        if joiner == ["comma"]:  # it means what the list's conjunction means: "red, pink or orange"
            later = (classes_of(children[place]) for place in joiners if place > index)
            joiner = next((classes for classes in later if classes != ["comma"]), joiner)
        if "or" in joiner and qualities[-1].is_a("colour") == (child.value[0].word_class == "colour"):
            qualities[-1] = replace(qualities[-1], options=(*qualities[-1].options, *child.value))
        else:
            qualities.append(Quality(tuple(child.value), "not" in joiner))
    return qualities


def outfit(qualities: list[Quality], lexemes: list[Lexeme]) -> NounPhrase:
    """As in "dressed in black". A pattern is taken to be on the top."""
    patterned = any(quality.is_a("pattern", "motif") for quality in qualities)
    return NounPhrase(None, TOP if patterned else OUTFIT, qualities, lexemes)


class NounPhrases:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._last_regions: tuple[str, ...] = ()

    def of_list(self, tree: Tree, is_object: bool = False) -> list[NounPhrase]:
        """`is_object` if a verb or "with" introduces it, so that a later "is" speaks of the person."""
        members, asides = [], []
        joiners = [[], *map(classes_of, tokens(tree, "SHARES"))]
        is_object = is_object or lexemes_of(tree)[0].word_class == "a"
        for phrase, joiner in zip(subtrees(tree, "phrase"), joiners, strict=True):
            starts_afresh = bool(joiner) and any(tokens(phrase, "ARTICLE"))  # wears a hat and his coat is red
            member, *others = self.of_phrase(phrase, is_object and not starts_afresh)
            member.joiner = joiner
            members.append(member)
            asides += others
        for earlier, later in reversed(list(pairwise(members))):
            if earlier.joiner == ["comma"] and not (members[0].qualities and "or" in later.joiner):
                earlier.joiner = ["comma", later.joiner[-1]]
            if later.stated and not earlier.qualities and not is_object:  # his coat and trousers are black
                earlier.qualities, earlier.stated = list(later.stated), later.stated
        for earlier, later in pairwise(members):
            self._lend_colours(earlier, later)
        return members + asides

    def _lend_colours(self, earlier: NounPhrase, later: NounPhrase) -> None:
        if later.colours or earlier.is_described_after or later.joiner == ["comma"]:
            return
        if "or" in later.joiner and earlier.regions == later.regions:  # a striped shirt or blouse
            later.qualities += [one for one in earlier.qualities if one.is_a("colour", "pattern", "motif")]
        elif earlier.shares_colours and later.shares_colours and not earlier.is_patterned:
            later.qualities += earlier.colours

    def of_phrase(self, tree: Tree, is_object: bool = False) -> list[NounPhrase]:
        """The noun, then any garment that its complements speak of instead."""
        phrase, asides = self._bare(tree), []
        if phrase.head and phrase.head.words == ("one",) and phrase.colours and phrase.lexemes[0].word_class == "a":
            phrase.regions = self._last_regions  # a red jacket or a blue one
        self._last_regions = phrase.regions
        is_person = bool(phrase.head and (phrase.head.word_class == "person" or phrase.head.meaning.name == "aspect"))
        for part in subtrees(tree, "predicate", "relative", "afterthought", "details"):
            qualities = qualities_of(next(subtrees(part, "qualities"), None))
            link = [name for token in tokens(part, "AFTERWARDS", "WITH") for name in classes_of(token)]
            if part.data == "details":
                asides += self._add_details(phrase, part, on_top=is_person and "in" in link)
            elif "in" in link and (is_person or phrase.regions == ("hair",)):
                asides.append(outfit(qualities, lexemes_of(part)))
            elif is_person or (part.data == "predicate" and is_object):  # the man with the bag is black
                self.ledger.ignore((word for one in qualities for word in one.options), reasons.PERSONAL)
            elif part.data == "afterthought" and phrase.colours:  # in "red shirt, black" a garment may be missing
                phrase.qualities += [one for one in qualities if one.is_denied or not one.is_a("colour")]
            else:
                phrase.qualities += qualities
                phrase.is_described_after = True
                phrase.stated += qualities if part.data == "predicate" else []
        phrase.is_beneath = phrase.regions == TOP and any(tokens(tree, "BENEATH"))
        if any(tokens(tree, "HELD")):
            self.carry(phrase)
        self._note_what_is_no_garment(phrase)
        return [phrase, *asides]

    def carry(self, phrase: NounPhrase) -> None:
        if phrase.regions not in ((), ("bag",), ("hair",)):
            self.ledger.ignore(phrase.lexemes, reasons.CARRIED)
            phrase.regions = ()

    def _bare(self, tree: Tree) -> NounPhrase:
        qualities = qualities_of(next(subtrees(tree, "modifiers"), None))
        head = next((token.value[0] for token in tokens(tree, "HEAD")), None)
        return NounPhrase(head, head.meaning.regions if head else (), qualities, lexemes_of(tree))

    def _add_details(self, phrase: NounPhrase, tree: Tree, on_top: bool) -> list[NounPhrase]:
        asides = []
        for part in subtrees(tree, "detail"):
            detail, is_denied = self._bare(part), any(tokens(part, "DENIED"))
            if not (head := detail.head):
                continue
            is_pattern = head.word_class == "motif" and head.words != ("stripe",)
            if head.word_class == "feature" and phrase.head and phrase.head.word_class != "thing":
                feature = Quality((head,), is_denied)
                asides.append(NounPhrase(None, detail.regions, [feature], detail.lexemes))
            elif is_pattern and (on_top or phrase.regions in (TOP, ("pants",), OUTFIT)):
                kept = (
                    []
                    if is_denied or head.meaning.is_small
                    else [one for one in detail.qualities if one.is_a("colour")]
                )
                qualities = [*kept, Quality((head,), is_denied)]
                if on_top:
                    asides.append(outfit(qualities, detail.lexemes))
                else:
                    phrase.qualities += qualities
            else:
                self.ledger.ignore([head], reasons.DETAIL)
            words = (word for one in detail.qualities for word in one.options if not is_personal(word))
            self.ledger.ignore(words, reasons.DETAIL)
            if is_denied:
                self.ledger.deny(detail.lexemes)
        return asides

    def _note_what_is_no_garment(self, phrase: NounPhrase) -> None:
        words, head = [word for quality in phrase.qualities for word in quality.options], phrase.head
        if not head:
            return
        if head.word_class in ("person", "trait") or (head.meaning.name == "body" and phrase.colours):
            self.ledger.ignore([*words, *[head] * bool(head.meaning.reason)], reasons.PERSONAL)
        elif head.word_class != "garment" and not phrase.regions:
            reason = reasons.DETAIL if head.word_class == "motif" else head.meaning.reason or reasons.UNKNOWN
            self.ledger.ignore([head, *(word for word in words if not is_personal(word))], reason)


def is_personal(word: Lexeme) -> bool:
    """Whatever noun it stands by. "Skinny" and "large" may describe a garment, but "elderly" never does."""
    return word.meaning.reason == reasons.PERSONAL and word.meaning.name != "size"
