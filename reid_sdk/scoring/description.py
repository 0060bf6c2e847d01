"""Says what a person wears, in the query language."""

from collections.abc import Iterator

from pydantic import BaseModel

from reid_sdk.core.attributes import Colour, Pattern
from reid_sdk.core.labels import BODY
from reid_sdk.core.vectors import Features, Key
from reid_sdk.errors import ImageError, QueryError
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.clauses import TextPlan
from reid_sdk.scoring.ranking import in_words
from reid_sdk.text.syntax import Has, conditions_in, region_name

_DESCRIBED = ("hat", "hair", "sunglasses", "scarf", "upper_clothes", "gloves", "pants", "socks", "shoes", "bag")
_SURE_ENOUGH = 0.5


class Item(BaseModel):
    """One clause. Its confidence is the score that this person gets for it."""

    region: str
    text: str
    confidence: float


class Description(BaseModel):
    items: list[Item]

    def __str__(self) -> str:
        return ", ".join(item.text for item in self.items)


def describe_person(registry: Registry, features: Features) -> Description:
    person = Candidates.of(registry, features, 1)

    def confidence(text: str) -> float:
        clauses = [clause for clause in registry.language.understand(text).clauses if not clause.is_sentence]
        return float(TextPlan(person, clauses).node.scores(slice(None))[0, 0]) if clauses else 0.0

    items = []
    for region in registry.regions:
        garment, qualities, alone = region_name(region), list[str](), []
        for phrase, is_clause in _phrases(registry, features, region):
            if is_clause:
                alone += [phrase] if confidence(phrase) >= _SURE_ENOUGH else []
            elif confidence(f"{phrase} {garment}") >= (0.25 if not qualities else _SURE_ENOUGH):
                qualities.append(phrase)
        if region in _DESCRIBED and confidence(garment) >= _SURE_ENOUGH:
            kinds = [phrase for phrase in alone if _meaning(registry, phrase).is_kind]
            noun = " ".join([*qualities, kinds[0] if kinds else garment])
            alone = [noun, *(phrase for phrase in alone if phrase not in kinds[:1])]
        items += [Item(region=region, text=text, confidence=confidence(text)) for text in alone]
    if not items:
        raise ImageError("No person was found in the picture.")
    return Description(items=items)


def _meaning(registry: Registry, text: str) -> Has:
    return next(conditions_in(registry.language.understand(text, strict=True).clauses[0].condition))


def _phrases(registry: Registry, features: Features, region: str) -> Iterator[tuple[str, bool]]:
    """What the channels say of a region that queries understand, colours first, and whether each stands alone."""
    found = []
    for name in registry.channels:
        vectors = features.get(key := Key(region, name))
        if vectors and vectors.present[0] and (phrase := in_words(registry, key, vectors.values[0])):
            for text in (phrase, f"{phrase} {region_name('upper_clothes' if region == BODY else region)}"):
                try:
                    first = _meaning(registry, text)
                except QueryError:
                    continue
                if first.region == region and first.attribute != Pattern("uniform"):
                    found.append((not isinstance(first.attribute, Colour), phrase, not first.is_adjective))
                    break
    return ((phrase, is_clause) for _, phrase, is_clause in sorted(set(found)))
