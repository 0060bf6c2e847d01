"""What a description means: conditions on regions, joined by and, or and not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reid_sdk.core.attributes import Attribute, Colour, Pattern, Present, Word


@dataclass(frozen=True)
class Has:
    region: str
    attribute: Attribute

    def __str__(self) -> str:
        garment = self.region.replace("_", " ")
        if isinstance(self.attribute, Word) and self.attribute.region:
            return self.attribute.name
        return garment if isinstance(self.attribute, Present) else f"{self.attribute} {garment}"


@dataclass(frozen=True)
class Not:
    part: Condition

    def __str__(self) -> str:
        return f"not {_bracketed(self.part)}"


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Condition, ...]

    def __str__(self) -> str:
        return ", ".join(map(_bracketed, self.parts))


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Condition, ...]

    def __str__(self) -> str:
        return " or ".join(map(_bracketed, self.parts))


Condition = Has | Not | AllOf | AnyOf


def _bracketed(condition: Condition) -> str:
    return f"({condition})" if isinstance(condition, AllOf | AnyOf) else str(condition)


def conditions_in(condition: Condition) -> Iterator[Has]:
    if isinstance(condition, Has):
        yield condition
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from conditions_in(part)


def _flattened(parts: Iterable[Condition], kind: type[AllOf] | type[AnyOf]) -> list[Condition]:
    """Without repeats, and in an order that does not depend on the wording."""
    flat = {str(one): one for part in parts for one in (part.parts if isinstance(part, kind) else (part,))}
    return [flat[text] for text in sorted(flat)]


def any_of(parts: Iterable[Condition]) -> Condition:
    flat = _flattened(parts, AnyOf)
    return flat[0] if len(flat) == 1 else AnyOf(tuple(flat))


def all_of(parts: Iterable[Condition]) -> Condition:
    """Colours asked of one garment share it with each other, and with its pattern."""
    flat = _flattened(parts, AllOf)
    stated = [options for options in map(_options, flat) if len({has.region for has in options}) == 1]
    merged = []
    for part in flat:
        if (options := _options(part)) in stated:
            kinds = [other[0].attribute for other in stated if other[0].region == options[0].region]
            if isinstance(part, Has) and isinstance(part.attribute, Present) and len(kinds) > 1:
                continue
            patterned = any(isinstance(kind, Pattern) and kind.name != "uniform" for kind in kinds)
            coverage = 1 / max(sum(isinstance(kind, Colour) for kind in kinds), 1 + patterned)
            part = any_of(
                replace(has, attribute=replace(has.attribute, coverage=coverage))
                if isinstance(has.attribute, Colour)
                else has
                for has in options
            )
        merged.append(part)
    return merged[0] if len(merged) == 1 else AllOf(tuple(merged))


def _options(condition: Condition) -> list[Has]:
    """The alternatives of a plain statement such as "grey or navy pants"; none for anything deeper."""
    parts = condition.parts if isinstance(condition, AnyOf) else (condition,)
    plain = [part for part in parts if isinstance(part, Has)]
    return plain if len(plain) == len(parts) else []
