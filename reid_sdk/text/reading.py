"""Gives a parsed description its meaning: what is asked for, what is ruled out, and what "or" joins."""

from dataclasses import dataclass, field
from itertools import pairwise

from lark import Token, Tree

from reid_sdk.core.attributes import Present
from reid_sdk.text import reasons
from reid_sdk.text.garments import Abilities, Garments
from reid_sdk.text.grammar import classes_of, lexemes_of, subtrees, tokens
from reid_sdk.text.ledger import Ledger
from reid_sdk.text.noun_phrases import OUTFIT, TOP, NounPhrase, NounPhrases, outfit, qualities_of
from reid_sdk.text.syntax import Condition, Has, Not, all_of, any_of, conditions_in, regions_in

Said = NounPhrase | Condition
"""A noun phrase stays one for as long as its neighbours may change its meaning."""


@dataclass
class Item:
    """One step of a sentence. It says nothing if it is about a car or a wall."""

    said: list[Said] = field(default_factory=list)
    after_comma: bool = False
    is_choice: bool = False

    @property
    def regions(self) -> set[str]:
        found: set[str] = set()
        for one in self.said:
            if not isinstance(one, NounPhrase):
                found |= regions_in(one)
            else:
                found |= set(OUTFIT if one.head and one.head.meaning.name == "dress" else one.regions)
        return found


class Reader:
    def __init__(self, abilities: Abilities, ledger: Ledger) -> None:
        self.ledger, self.phrases, self.garments = ledger, NounPhrases(ledger), Garments(abilities, ledger)
        self._denials_of_a_kind: dict[int, Tree] = {}

    def description(self, tree: Tree) -> Condition | None:
        return self._all([item for sentence in subtrees(tree, "sentence") for item in self._sentence(sentence)])

    def _sentence(self, tree: Tree) -> list[Item]:
        items, *others = map(self._outfit, subtrees(tree, "outfit"))
        for word, following in zip(tokens(tree, "OR"), others, strict=True):
            if not items or not following:
                self.ledger.ignore(word.value[-1:], reasons.OUT_OF_PLACE)
            elif items[-1].regions and following[0].regions:
                start, end = _reach_of_or(items, following, is_set_off=len(word.value) > 1)
                if sides := [side for side in (self._all(items[start:]), self._all(following[:end])) if side]:
                    items, following = (
                        [*items[:start], Item([any_of(sides)], items[start].after_comma, is_choice=True)],
                        following[end:],
                    )
            items += following
        return items

    def _outfit(self, tree: Tree) -> list[Item]:
        items, after_comma = [], False
        for child in tree.children:
            if isinstance(child, Tree):
                items.append(Item(self._item(child), after_comma))
            elif child.value[0].word_class == "not":
                self.ledger.ignore(child.value, reasons.OUT_OF_PLACE)
            elif child.value[0].meaning.reason:
                items.append(Item([], after_comma))
            after_comma = isinstance(child, Token) and (after_comma or child.type == "COMMA")
        return items

    def _item(self, tree: Tree) -> list[Said]:
        match tree.data:
            case "list" | "worn":
                return self._with_alternatives(self._members(tree))
            case "carried":
                members = self._members(tree)
                self.phrases.carry(members[0])
                return self._with_alternatives(members)
            case "dressed":
                return [outfit(qualities_of(next(subtrees(tree, "qualities"))), lexemes_of(tree))]
            case "layers":
                return self._layers(tree)
            case "absent":
                return self._absent(tree)
            case "portrait":
                return self._portrait(tree)
            case "none_of":
                return self._none_of(tree)
            case "brackets":
                return [said for item in self._sentence(next(subtrees(tree, "sentence"))) for said in item.said]
        self.ledger.ignore(lexemes_of(tree), reasons.SOMEONE_ELSE if tree.data == "bystander" else reasons.NOT_SEEN)
        return []

    def _members(self, tree: Tree) -> list[NounPhrase]:
        if tree.data == "list":
            return self.phrases.of_list(tree)
        return self.phrases.of_list(next(subtrees(tree, "list")), is_object=True)

    def _with_alternatives(self, members: list[NounPhrase]) -> list[Said]:
        groups: list[list[NounPhrase]] = []
        for member in members:
            if "or" in member.joiner:
                groups[-1].append(member)
            else:
                groups.append([member])
        said: list[Said] = []
        for group in groups:
            if len(group) == 1:
                said += group
            elif options := list(filter(None, map(self.garments.worn, group))):
                said.append(any_of(options))
        return said

    def _layers(self, tree: Tree) -> list[Said]:
        lists = [self._members(part) for part in subtrees(tree, "list", "worn")]
        for word, (earlier, later) in zip(tokens(tree, "OVER"), pairwise(lists), strict=True):
            above, below = (later, earlier) if "under" in classes_of(word) else (earlier, later)
            if any("upper_clothes" in member.regions for member in above):
                for member in below:
                    member.is_beneath = member.regions == TOP
        return [said for members in lists for said in self._with_alternatives(members)]

    def _absent(self, tree: Tree) -> list[Said]:
        """ "No hat or bag" and "without hat and bag" deny both, but "no hat and bag" denies only the hat."""
        no, denied, kept = next(tokens(tree, "NO")), list[NounPhrase](), list[NounPhrase]()
        for part in subtrees(tree, "list"):
            for place, member in enumerate(self.phrases.of_list(part, is_object=True)):
                reaches = "or" in member.joiner or (member.joiner == ["and"] and no.value[0].words != ("no",))
                (denied if not place or (reaches and not kept) else kept).append(member)
        self.ledger.deny([*no.value, *(word for member in denied for word in member.lexemes)])
        lacked = []
        for member in denied:
            if condition := self.garments.lacked(member):
                lacked.append(condition)
            elif member.regions:
                self.ledger.ignore(member.lexemes, reasons.NOT_RULED_OUT)
        for member in kept:  # it borrowed its colours from what is denied
            member.qualities = [one for one in member.qualities if one.options[0] in member.lexemes]
        if not lacked:
            first = next(filter(None, map(self.ledger.reason, denied[0].lexemes)), reasons.NOT_RULED_OUT)
            self.ledger.ignore(no.value, first)
            return list(kept)
        denial = Not(any_of(lacked))
        if any(member.head and (member.head.meaning.is_specific or member.head.meaning.name) for member in denied):
            self._denials_of_a_kind[id(denial)] = tree
        return [denial, *kept]

    def _none_of(self, tree: Tree) -> list[Said]:
        condition, words = self._all([Item(self._item(next(subtrees(tree, "brackets"))))]), lexemes_of(tree)
        self.ledger.deny(words)
        if condition and not any(map(self.ledger.reason, words)):
            return [Not(condition)]
        self.ledger.ignore(words, reasons.NOT_RULED_OUT)
        return []

    def _portrait(self, tree: Tree) -> list[Said]:
        phrases = self.phrases.of_phrase(next(subtrees(tree, "phrase")))
        head, words = phrases[0].head, [word for quality in phrases[0].qualities for word in quality.options]
        if head and head.word_class == "unknown" and not head.words[-1].endswith("ing"):
            words.append(head)
        if not phrases[0].regions:
            self.ledger.ignore((word for word in words if not word.words[-1].endswith("ing")), reasons.PERSONAL)
        return list(phrases)

    def _all(self, items: list[Item]) -> Condition | None:
        said = [one for item in items for one in item.said]
        _settle([one for one in said if isinstance(one, NounPhrase)])
        parts = [part for one in said if (part := self.garments.worn(one) if isinstance(one, NounPhrase) else one)]
        worn = {region for part in parts if not isinstance(part, Not) for region in regions_in(part)}
        parts = [part for part in parts if not self._contradicts(part, worn)]
        return all_of(parts) if parts else None

    def _contradicts(self, part: Condition, worn: set[str]) -> bool:
        """In "handbag, no backpack" with no channel for backpacks, "no bag" would undo the handbag."""
        bare = (has for has in conditions_in(part) if _is_presence(has))
        if (tree := self._denials_of_a_kind.get(id(part))) and any(has.region in worn for has in bare):
            self.ledger.ignore(lexemes_of(tree), reasons.NOT_RULED_OUT)
            return True
        return False


def _is_presence(has: Has) -> bool:
    return isinstance(has.attribute, Present)


def _settle(phrases: list[NounPhrase]) -> None:
    """A coloured jacket covers a shirt, and a garment's own colour overrides that of "dressed in black"."""
    coloured = [phrase for phrase in phrases if phrase.head and phrase.colours]
    outer = [one for one in coloured if one.head and one.head.meaning.is_outer and not one.is_beneath]
    tops = [phrase for phrase in phrases if "upper_clothes" in phrase.regions and phrase.head]
    for phrase in tops:
        if phrase.head and not phrase.head.meaning.is_outer and phrase.regions == TOP and outer:
            phrase.is_beneath = True
    if all(phrase.is_beneath for phrase in tops):
        for phrase in tops:
            phrase.is_beneath = False
    taken = {region for one in coloured if one.regions != OUTFIT and not one.is_beneath for region in one.regions}
    for phrase in phrases:
        if phrase.regions == OUTFIT and not set(OUTFIT) <= taken:
            phrase.regions = tuple(region for region in OUTFIT if region not in taken)


def _reach_of_or(before: list[Item], after: list[Item], is_set_off: bool) -> tuple[int, int]:
    """Where the first alternative starts and the second ends.

    Two outfits describe the same regions twice, so "or" reaches as far as regions repeat on its other side.
    """
    # An earlier choice is extended, as in "this or that or the other", but never made part of an alternative.
    earliest = min(max((place + 1 for place, item in enumerate(before) if item.is_choice), default=0), len(before) - 1)
    run_start = max([earliest, *(place for place, item in enumerate(before) if item.after_comma)])
    run_end = next((place for place, item in enumerate(after) if item.after_comma and place), len(after))
    swaps_one_garment = bool(before[-1].regions & after[0].regions)
    first, last = (run_start, run_end) if swaps_one_garment and not is_set_off else (earliest, len(after))
    left, right = (set().union(*(item.regions for item in side)) for side in (before[first:], after[:last]))
    if not swaps_one_garment and not left & after[0].regions and not before[-1].regions & right:
        return (run_start, run_end) if is_set_off else (len(before) - 1, 1)
    start = next(place for place in range(first, len(before)) if before[place].regions & right)
    end = 1 + max(place for place in range(last) if after[place].regions & left)
    return start, max(end, run_end) if start < len(before) - 1 and not swaps_one_garment else end
