"""An explanation in sentences: for each part of a query, what was asked and what was seen."""

from collections.abc import Iterator

from pydantic import BaseModel

from reid_sdk.core.labels import BODY
from reid_sdk.scoring.explanation import Explanation, Term

_WRAPPERS = ("", "description", "photos", "re-ranked")
_VERDICTS = ((0.6, "fits"), (0.3, "partly fits"), (0.0, "does not fit"))
_LIKENESS = ((0.7, "very alike"), (0.5, "somewhat alike"), (0.0, "unlike"))


class Reason(BaseModel):
    """`regions` are those of the picture that the sentence is about."""

    sentence: str
    regions: list[str]
    score: float


def explain_in_words(explanation: Explanation) -> list[Reason]:
    return list(_reasons(explanation))


def _reasons(part: Term | Explanation) -> Iterator[Reason]:
    if isinstance(part, Term):
        yield _of_clause(Explanation(rule="sum", parts=[part], label=part.wanted)) if part.wanted else _of_others(part)
    elif part.label == "photo":
        yield _of_photo(part)
    elif part.label in _WRAPPERS:
        for inner in part.parts:
            yield from _reasons(inner)
    elif part.parts:
        yield _of_clause(part)


def _grade(score: float, scale: tuple[tuple[float, str], ...]) -> str:
    return next(words for least, words in scale if max(score, 0) >= least)


def _name(region: str) -> str:
    return "whole outfit" if region == BODY else region.replace("_", " ")


def _of_clause(clause: Explanation) -> Reason:
    regions = list(dict.fromkeys(term.region for term in clause.terms))
    sights = filter(None, (_seen(region, [one for one in clause.terms if one.region == region]) for region in regions))
    seen = " and ".join(sights)
    sentence = f"Asked for {clause.label}{f'; saw {seen}' if seen else ''}. This {_grade(clause.score, _VERDICTS)}."
    return Reason(sentence=sentence, regions=regions, score=clause.score)


def _seen(region: str, terms: list[Term]) -> str | None:
    if found := list(dict.fromkeys(term.found for term in terms if term.found)):
        return ", ".join(found) if region == BODY else f"{_name(region)}: {', '.join(found)}"
    if presence := next((term for term in terms if term.wanted == "present"), None):
        return _name(region) if presence.similarity >= 0.5 else f"no {_name(region)}"
    return f"no {_name(region)} that could be judged" if all(term.missing for term in terms) else None


def _of_photo(photo: Explanation) -> Reason:
    by_grade: dict[str, list[str]] = {words: [] for _, words in _LIKENESS}
    regions = list(dict.fromkeys(term.region for term in photo.terms if not term.missing))
    for region in regions:
        terms = [term for term in photo.terms if term.region == region and not term.missing]
        score = sum(term.similarity * term.weight for term in terms) / sum(term.weight for term in terms)
        by_grade[_grade(score, _LIKENESS)].append(_name(region))
    findings = "; ".join(f"{grade} in {', '.join(names)}" for grade, names in by_grade.items() if names)
    sentence = f"Compared with the photo: {findings or 'no region shows in both'}."
    return Reason(sentence=sentence, regions=regions, score=photo.score)


def _of_others(term: Term) -> Reason:
    """A term that comes from other people in the gallery, and not from this picture."""
    if term.found:
        sentence = (
            f"Counted too: {term.found} in the gallery, which the description {_grade(term.similarity, _VERDICTS)}."
        )
    else:
        sentence = f"It shares {term.similarity:.0%} of its nearest neighbours in the gallery with the photo."
    return Reason(sentence=sentence, regions=[], score=term.similarity)
