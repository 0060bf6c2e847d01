"""What a description means: conditions on regions, joined by and, or and not. Each prints as a valid query."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from reid_sdk.core.attributes import PATTERN_PHRASES, Attribute, Colour, Pattern, Phrase, Present, Sentence, Word
from reid_sdk.core.labels import BODY

_REGION_NAMES = {"arms": "bare arms", "legs": "bare legs", "face": "visible face"}
_PATTERN_FAMILIES = {
    frozenset({"horizontal", "vertical"}): "striped",
    frozenset(PATTERN_PHRASES) - {"uniform"}: "patterned",
}
_OUTER_COVERAGE, _INNER_COVERAGE = 0.8, 0.2


@dataclass(frozen=True)
class Has:
    region: str
    attribute: Attribute
    is_beneath: bool = False
    """It is said of a garment that another covers, as of the shirt in "a jacket over a shirt"."""
    span: tuple[int, int] = field(default=(0, 0), compare=False)

    @property
    def is_adjective(self) -> bool:
        attribute = self.attribute
        return isinstance(attribute, Colour | Pattern) or (isinstance(attribute, Word) and not attribute.region)

    @property
    def is_kind(self) -> bool:
        return isinstance(self.attribute, Word) and self.attribute.narrows

    def __str__(self) -> str:
        if isinstance(self.attribute, Present):
            return region_name(self.region)
        return f"{self.attribute} {region_name(self.region)}" if self.is_adjective else str(self.attribute)


@dataclass(frozen=True)
class Not:
    part: Condition

    def __str__(self) -> str:
        return f"not {_bracketed(self.part)}"


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Condition, ...]

    def __str__(self) -> str:
        phrases = [phrase for parts in by_region(self.parts).values() for phrase in _phrases(parts)]
        return ", ".join(_bracketed(one) if isinstance(one, AnyOf) and phrases[1:] else str(one) for one in phrases)


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Condition, ...]

    def __str__(self) -> str:
        if adjective := _adjective(self):
            return f"{adjective} {region_name(region_of(self))}"
        # A colour or a "not" would carry over to a bare noun after it.
        ordered = sorted(self.parts, key=lambda part: (isinstance(part, Not), bool(_adjective(part))))
        return " or ".join(map(_bracketed, ordered))


Condition = Has | Not | AllOf | AnyOf


def region_name(region: str) -> str:
    return _REGION_NAMES.get(region) or region.replace("_", " ")


def conditions_in(condition: Condition) -> Iterator[Has]:
    if isinstance(condition, Has):
        yield condition
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from conditions_in(part)


def regions_in(condition: Condition) -> frozenset[str]:
    return frozenset(has.region for has in conditions_in(condition))


def region_of(condition: Condition) -> str:
    """`body` if it speaks of several."""
    return min(regions) if len(regions := regions_in(condition)) == 1 else BODY


def by_region(conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
    """Conditions that speak of the same region, together. Free text, and one that spans regions, stands alone."""
    groups: dict[str, list[Condition]] = {}
    for condition in conditions:
        is_text = isinstance(condition, Has) and isinstance(condition.attribute, Phrase | Sentence)
        alone = is_text or len(regions_in(condition)) > 1
        groups.setdefault(f"({condition})" if alone else region_of(condition), []).append(condition)
    return groups


def options(condition: Condition) -> list[Has]:
    """The alternatives of a plain statement such as "grey or navy pants"; none for anything deeper."""
    parts = condition.parts if isinstance(condition, AnyOf) else (condition,)
    plain = [part for part in parts if isinstance(part, Has)]
    return plain if len(plain) == len(parts) and len({has.region for has in plain}) == 1 else []


def _adjective(condition: Condition) -> str:
    """A condition as words that go before a garment, if it can be put so."""
    if not (plain := options(condition)) or not all(has.is_adjective for has in plain):
        return ""
    patterns = frozenset(has.attribute.name if isinstance(has.attribute, Pattern) else "" for has in plain)
    return _PATTERN_FAMILIES.get(patterns) or " or ".join(str(has.attribute) for has in plain)


def _bracketed(condition: Condition) -> str:
    text = str(condition)
    return f"({text})" if "," in text or (isinstance(condition, AnyOf) and not _adjective(condition)) else text


def _phrases(parts: list[Condition]) -> Iterator[str | Condition]:
    """All that is asked of one region, with its adjectives and its kind in one noun phrase."""
    adjectives = [part for part in parts if _adjective(part)]
    rest = [part for part in parts if not _adjective(part)]
    if adjectives:
        name = region_name(region_of(parts[0]))
        kind = next((part for part in rest if isinstance(part, Has) and part.is_kind), None)
        rest = [part for part in rest if part is not kind]
        outer, inner = (
            _adjectives([part for part in adjectives if options(part)[0].is_beneath == beneath])
            for beneath in (False, True)
        )
        above, below = (name, kind) if kind and inner and kind.is_beneath else (kind or name, name)
        yield _noun_phrase(outer, str(above)) + (f" over {_noun_phrase(inner, str(below))}" if inner else "")
    yield from rest


def _noun_phrase(adjectives: str, noun: str) -> str:
    """In English it is "long black hair", not "black long hair"."""
    first, _, last = noun.partition(" ")
    is_cut = first in ("long", "short") and last in ("hair", "trousers")
    return " ".join(filter(None, (first, adjectives, last) if is_cut else (adjectives, noun)))


def _adjectives(parts: list[Condition]) -> str:
    colours = [_adjective(part) for part in parts if isinstance(options(part)[0].attribute, Colour)]
    others = [_adjective(part) for part in parts if not isinstance(options(part)[0].attribute, Colour)]
    return " ".join([" and ".join(colours), *others]).strip()


def _flattened(parts: Iterable[Condition], kind: type[AllOf] | type[AnyOf]) -> list[Condition]:
    """Without repeats, and in an order that does not depend on the wording."""
    flat: dict[str, Condition] = {}
    every = [one for part in parts for one in (part.parts if isinstance(part, kind) else (part,))]
    for one in sorted(every, key=lambda part: any(has.is_beneath for has in options(part))):
        flat.setdefault(str(one), one)
    return [flat[text] for text in sorted(flat)]


def any_of(parts: Iterable[Condition]) -> Condition:
    flat = _flattened(parts, AnyOf)
    return flat[0] if len(flat) == 1 else AnyOf(tuple(flat))


def all_of(parts: Iterable[Condition]) -> Condition:
    flat = _flattened(parts, AllOf)
    stated = [plain[0] for plain in map(options, flat) if plain]
    merged = []
    for part in flat:
        if plain := options(part):
            alongside = [has for has in stated if has.region == plain[0].region]
            if isinstance(part, Has) and isinstance(part.attribute, Present) and len(alongside) > 1:
                continue
            part = any_of(_sharing(has, alongside) for has in plain)
        merged.append(part)
    return merged[0] if len(merged) == 1 else AllOf(tuple(merged))


def _sharing(has: Has, alongside: list[Has]) -> Has:
    """Colours asked of one garment share it with each other and with its pattern, and layers share the region."""
    if not isinstance(has.attribute, Colour):
        return has
    layer = [other.attribute for other in alongside if other.is_beneath == has.is_beneath]
    patterned = any(isinstance(other, Pattern) and other.name != "uniform" for other in layer)
    coverage = 1 / max(sum(isinstance(other, Colour) for other in layer), 1 + patterned)
    if any(other.is_beneath and other.is_adjective for other in alongside):
        coverage *= _INNER_COVERAGE if has.is_beneath else _OUTER_COVERAGE
    return replace(has, attribute=replace(has.attribute, coverage=coverage))
