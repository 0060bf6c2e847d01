"""Asking: what the gallery holds, how a description is understood, and who matches."""

from typing import Any

from fastapi import APIRouter, Response

from reid_sdk.errors import UnknownPersonError
from reid_sdk.extraction.parsing import REGION_COLOURS
from reid_sdk.gallery.export import to_csv, to_json
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.gallery.groups import ONLY_A_SUGGESTION
from reid_sdk.gallery.match import Match, Matches
from reid_sdk.media.images import data_url
from reid_sdk.scoring.reasons import explain_in_words
from reid_sdk.web.guard import MAX_UPLOAD_BYTES
from reid_sdk.web.routes.shared import Served, as_csv, as_json
from reid_sdk.web.schemas import Description, Found, LookUp, Overview, Results, Search, Understanding

router = APIRouter()


@router.get("/gallery", response_model=Overview)
def overview(gallery: Served) -> Response:
    """What the gallery holds, covers and skipped, and the words that queries know."""
    facts, registry = gallery.info(), gallery.registry
    return as_json(
        {name: facts[name] for name in ("path", "people", "coverage", "sources", "skipped")}
        | {
            "cameras": sorted({*facts["cameras"], *(one["camera"] for one in facts["coverage"] if one["camera"])}),
            "has_video": facts["tracks"] > 0,
            "metadata": gallery.metadata_values(),
            "words": registry.language.words(),
            "region_colours": {name: colour for name, colour in REGION_COLOURS.items() if name in registry.regions},
            "group_note": ONLY_A_SUGGESTION,
            "max_upload_bytes": MAX_UPLOAD_BYTES,
        }
    )


@router.post("/understand", response_model=Understanding)
def understand(gallery: Served, description: Description) -> Response:
    """The parts of a description that would be searched for, and the words that would be ignored."""
    return as_json(gallery.understand(description.text, description.strict).as_dict())


def _matches(gallery: Gallery, search: Search) -> Matches:
    paging = search.model_dump(include={"top", "offset", "group", "min_score"})
    return gallery.search(search.query(), **search.options(), **paging)


@router.post("/search", response_model=Results)
def search(gallery: Served, search: Search) -> Response:
    """Search by text, photos, or both. With filters alone, list who was there."""
    understood = gallery.understand(search.text, search.strict) if search.text and search.text.strip() else None
    answer = to_json(_matches(gallery, search), understood, search.explain)
    if search.thumbnails:
        results = answer["results"]
        for result, picture in zip(results, gallery.thumbnails([one["id"] for one in results]), strict=True):
            result["thumbnail"] = data_url(picture)
    return as_json(answer | {"good_score": search.query().good_score})


@router.post("/search.csv", response_class=Response)
def search_as_csv(gallery: Served, search: Search) -> Response:
    """The same results, for a spreadsheet."""
    return as_csv(to_csv(_matches(gallery, search)), "results.csv")


@router.post("/sightings", response_model=Found)
def sightings(gallery: Served, asked: LookUp) -> Response:
    """Sightings by id. With a query, each has its score, and with `explain` the reasons for it."""
    query, missing = asked.query(), []
    try:
        matches = gallery.score(asked.ids, query, **asked.options())
    except UnknownPersonError:
        stored = set(gallery.ids)
        missing = [one for one in asked.ids if one not in stored]
        matches = gallery.score([one for one in asked.ids if one in stored], query, **asked.options())
    if query.is_empty:
        results = [match.model_dump(exclude_defaults=True, exclude={"rank", "score"}) for match in matches]
    else:
        results = [_explained(match) if asked.explain else match.as_dict() for match in matches]
    return as_json({"results": results, "missing": missing})


def _explained(match: Match) -> dict[str, Any]:
    return match.as_dict(explain=True) | {"why": [one.model_dump() for one in explain_in_words(match.explanation)]}
