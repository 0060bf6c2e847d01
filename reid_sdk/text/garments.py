"""Turns one noun phrase into conditions that the profile's channels can judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from reid_sdk.core.attributes import Attribute, Colour, Present, Together, Word
from reid_sdk.core.labels import SKIN_REGIONS
from reid_sdk.text import reasons
from reid_sdk.text.ledger import Ledger
from reid_sdk.text.lexer import Lexeme
from reid_sdk.text.noun_phrases import NounPhrase, Quality, is_personal
from reid_sdk.text.syntax import Condition, Has, Not, all_of, any_of, region_name
from reid_sdk.text.vocabulary import Meaning, Words, words_of

_PRESENCE_TELLS_ALL = frozenset({"hat", "scarf", "bag"})
"""With no channel for the kind, "no backpack" is best read as "no bag". "No jeans" is not "no pants"."""


class Abilities(Protocol):
    """What a profile can find and judge."""

    phrases: Mapping[Words, Meaning]
    regions: Sequence[str]
    parser_name: str

    def can_judge(self, attribute: Attribute, region: str) -> bool: ...


@dataclass
class Garments:
    abilities: Abilities
    ledger: Ledger

    def worn(self, phrase: NounPhrase) -> Condition | None:
        parts: list[Condition] = []
        for region in self._findable(phrase):
            parts += (described := list(self._described(phrase, region)))
            if phrase.head:
                self.ledger.use([phrase.head])
                if (kind := self._kind(phrase, region)) or not described:
                    is_beneath = phrase.is_beneath and bool(phrase.colours)
                    parts.append(Has(region, kind or Present(), is_beneath, _span(phrase)))
        return all_of(parts) if parts else None

    def lacked(self, phrase: NounPhrase) -> Condition | None:
        """What "no" rules out. Nothing, if that would rule out more than was said, as for "no leather jacket"."""
        if any(quality.is_denied for quality in phrase.qualities):
            return None
        parts: list[Condition] = []
        for region in self._findable(phrase):
            described, kind = list(self._described(phrase, region)), self._kind(phrase, region)
            is_specific = bool(phrase.head and phrase.head.meaning.is_specific)
            if kind and not is_specific:
                described.append(Has(region, kind, span=_span(phrase)))
            names_a_kind = is_specific or bool(phrase.head and phrase.head.meaning.name)
            if described or not names_a_kind or region in _PRESENCE_TELLS_ALL:
                parts += described or [Has(region, Present(), span=_span(phrase))]
        if not parts or any(self.ledger.reason(word) for quality in phrase.qualities for word in quality.options):
            return None
        self.ledger.use([phrase.head] if phrase.head else [])
        return all_of(parts)

    def _findable(self, phrase: NounPhrase) -> tuple[str, ...]:
        if set(phrase.regions) <= set(self.abilities.regions):
            return phrase.regions
        words = [word for word in phrase.lexemes if word.meaning.reason and not is_personal(word)]
        self.ledger.ignore(words, reasons.cannot_find(self.abilities.parser_name))
        return ()

    def _described(self, phrase: NounPhrase, region: str) -> Iterator[Condition]:
        plain = [word.meaning.attributes[0] for one in phrase.qualities if (word := one.options[0]).meaning.attributes]
        jointly = len(plain) > 1 and self.abilities.can_judge(Together(tuple(plain)), region)
        for quality in phrase.qualities:
            if condition := self._quality(phrase, quality, region, jointly):
                if quality.is_denied:
                    self.ledger.deny(quality.options)
                yield Not(condition) if quality.is_denied else condition

    def _quality(self, phrase: NounPhrase, quality: Quality, region: str, jointly: bool) -> Condition | None:
        options: list[Has] = []
        for word in quality.options:
            attributes, place = word.meaning.attributes, word.meaning.regions[0] if word.meaning.regions else region
            if word.word_class == "cut" and quality.is_denied and (kind := self._cut(phrase, word)):
                attributes = (kind,)
            if not attributes:
                if word.meaning.name == "size" and region != "hair":
                    self.ledger.ignore([word], reasons.STYLE)
                return None
            if fault := self._fault(attributes[0], place, phrase.is_beneath, jointly):
                self.ledger.ignore(quality.options, fault)
                return None
            options += [Has(place, one, phrase.is_beneath, _span(phrase)) for one in attributes]
        self.ledger.use(quality.options)
        return any_of(options)

    def _fault(self, attribute: Attribute, region: str, is_beneath: bool, jointly: bool) -> str | None:
        if region in SKIN_REGIONS and isinstance(attribute, Colour):
            return reasons.PERSONAL
        if is_beneath and not isinstance(attribute, Colour):
            return reasons.COVERED
        if not jointly and not self.abilities.can_judge(attribute, region):
            return reasons.cannot_judge(region_name(region))
        return None

    def _kind(self, phrase: NounPhrase, region: str) -> Word | None:
        """From a length, as in "long black hair", or else from the noun itself."""
        for quality in phrase.qualities:
            is_one_cut = quality.is_a("cut") and len(quality.options) == 1 and not quality.is_denied
            if is_one_cut and (kind := self._cut(phrase, quality.options[0])):
                self.ledger.use(quality.options)
                return kind
        return self._judged(phrase.head.meaning if phrase.head else None, region)

    def _cut(self, phrase: NounPhrase, cut: Lexeme) -> Word | None:
        if not phrase.head:
            return None
        meaning, region = phrase.head.meaning, phrase.regions[0]
        names = [" ".join(phrase.head.words), meaning.name or region_name(region)]
        if meaning.name.startswith(("long ", "short ")):  # "short jeans" are short trousers
            names.append(meaning.name.split(maxsplit=1)[1])
        kinds = (
            self._judged(self.abilities.phrases.get(words_of(f"{cut.meaning.name} {name}")), region) for name in names
        )
        return next(filter(None, kinds), None)

    def _judged(self, meaning: Meaning | None, region: str) -> Word | None:
        word = meaning.attributes[0] if meaning and meaning.attributes else None
        return (
            word
            if isinstance(word, Word) and word.region == region and self.abilities.can_judge(word, region)
            else None
        )


def _span(phrase: NounPhrase) -> tuple[int, int]:
    words = [word for word in phrase.lexemes if word.meaning.reason or word.meaning.attributes]
    return words[0].span[0], words[-1].span[1]
