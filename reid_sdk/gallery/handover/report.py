"""One self-contained HTML page of chosen sightings, to print or to pass on."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from reid_sdk.errors import ImageError, ReidError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extraction.photos import loaded
from reid_sdk.gallery import pictures, searching
from reid_sdk.gallery.latest import Latest
from reid_sdk.gallery.match import Match
from reid_sdk.gallery.query import Query
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.storage.timeline import Clock
from reid_sdk.media.crops import to_jpeg
from reid_sdk.media.images import data_url
from reid_sdk.scoring.calibration import NO_CAMERA
from reid_sdk.scoring.explanation import Explanation
from reid_sdk.scoring.reasons import explain_in_words

MAX_SIGHTINGS = 500
_FRAME_SIDE = 1280


def report_of(latest: Latest, sightings: Sequence[str | Match], query: Query | None, title: str | None) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    if not 0 < len(sightings) <= MAX_SIGHTINGS:
        raise ReidError(f"A report holds from 1 to {MAX_SIGHTINGS} sightings, not {len(sightings):,}.")
    chosen = {one.id if isinstance(one, Match) else str(one): one for one in sightings}
    if query is not None and query.is_empty:
        query = None
    if query is None and not all(isinstance(one, Match) for one in sightings):
        query = Query(like=next(iter(chosen)))  # with no query, each is compared with the first
    if query:
        query = query.model_copy(update={"images": list(map(loaded, query.images))})

    def contents(snapshot: Snapshot) -> dict[str, Any]:
        rows = snapshot.in_time_order(np.array([snapshot.row_of(person) for person in chosen]))
        explanations = list(_explanations(latest, snapshot, rows, chosen, query))
        entries = _entries(snapshot, rows, explanations)
        return {
            "sightings": entries,
            "zone_note": snapshot.timeline.zone_note(),
            "asked": query and _asked(snapshot, query),
        }

    templates = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"picture": data_url, "time": lambda time: time.isoformat(" ", "seconds")}
    page = templates.get_template("report.html").render(
        latest.read(contents),
        title=title or "Sightings",
        made=datetime.now().astimezone(),
        version=version("reid-sdk"),
    )
    return page.encode(errors="backslashreplace").decode()  # a file name need not be valid Unicode


def _explanations(
    latest: Latest, snapshot: Snapshot, rows: np.ndarray, chosen: dict[str, str | Match], query: Query | None
) -> Iterator[Explanation]:
    """A match keeps the explanation that it was shown with."""
    ranking = cache(lambda: searching.ranking_of(snapshot, query or Query()))
    for row in rows.tolist():
        one = chosen[snapshot.id_of(row)]
        yield one.explanation if isinstance(one, Match) else searching.explain(latest, snapshot, ranking(), row)


def _asked(snapshot: Snapshot, query: Query) -> dict[str, Any]:
    photos = [photo.thumbnail if isinstance(photo, Descriptor) else photo.thumbnail() for photo in query.images]
    text = (query.text or "").strip()
    return {
        "text": text,
        "understood": text and snapshot.registry.language.understand(text),
        "photos": photos + [pictures.thumbnail(snapshot, person) for person in query.like],
    }


def _entries(snapshot: Snapshot, rows: np.ndarray, explanations: Sequence[Explanation]) -> list[dict[str, Any]]:
    @cache
    def checksum(path: str) -> str:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    entries = []
    for person, explanation in zip(snapshot.fields(rows), explanations, strict=True):
        try:
            shown = to_jpeg(pictures.boxed_frame(snapshot, person["id"]), _FRAME_SIDE) if person["box"] else None
            whole = checksum(str(pictures.available_source(snapshot, person["id"]).path))
        except ImageError, OSError:
            shown = whole = None
        entries.append(
            person
            | {
                "thumbnail": pictures.thumbnail(snapshot, person["id"]),
                "frame_picture": shown,
                "checksum": whole,
                "checksum_start": snapshot.source_of(person["id"]).content,
                "shift": snapshot.timeline.clocks.get(person["camera"] or NO_CAMERA, Clock()).shift,
                "score": explanation.score if explanation.parts else None,
                "reasons": explain_in_words(explanation),
            }
        )
    return entries
