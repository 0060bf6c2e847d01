"""Things to pass on: a clip, the report, and chosen sightings as CSV."""

import io
import re
from typing import Annotated

from fastapi import APIRouter, Body, Header, Request, Response

from reid_sdk.gallery.export import to_csv
from reid_sdk.gallery.query import Query
from reid_sdk.web.routes.shared import Served, as_csv, as_file
from reid_sdk.web.schemas import MOST_IDS, Listed, Report

_FROM_THE_START = "bytes=0-"

router = APIRouter(default_response_class=Response)


@router.get("/clip")
def clip(
    gallery: Served,
    request: Request,
    id: str,
    margin: float = 2.0,
    box: bool = False,
    blur: bool = False,
    range: Annotated[str, Header()] = _FROM_THE_START,
) -> Response:
    """A sighting in a video, as MP4. `box` marks the person, and `blur` hides everyone else."""
    # A player asks for one clip in several parts, so the last is kept. Asking from the start cuts it afresh.
    wanted = (gallery.person(id), margin, box, blur)
    kept, content = getattr(request.app.state, "last_clip", (None, b""))
    if kept != wanted or range == _FROM_THE_START:
        gallery.clip(id, buffer := io.BytesIO(), margin=margin, box=box, blur=blur)
        request.app.state.last_clip = wanted, (content := buffer.getvalue())
    return _part_of(content, request.headers.get("range", ""))


def _part_of(video: bytes, wanted: str) -> Response:
    """Browsers seek only in videos that are served by range. A range that makes no sense may be ignored."""
    headers = {"Accept-Ranges": "bytes"}
    if found := re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", wanted):
        first, last = int(found[1]), min(int(found[2] or len(video)), len(video) - 1)
        if first <= last:
            headers["Content-Range"] = f"bytes {first}-{last}/{len(video)}"
            return Response(video[first : last + 1], 206, headers, "video/mp4")
    return Response(video, 200, headers, "video/mp4")


@router.post("/report")
def report(gallery: Served, asked: Report) -> Response:
    """One self-contained HTML file of these sightings, explained by the query if there is one."""
    query = asked.query()
    page = gallery.report(gallery.score(asked.ids, query, **asked.options()), query, title=asked.title)
    return as_file(page.encode(), "text/html", "report.html")


@router.post("/sightings.csv")
def sightings_as_csv(gallery: Served, rows: Annotated[list[Listed], Body(max_length=MOST_IDS)]) -> Response:
    """These sightings in this order, with the ranks and scores that a client showed them with."""
    stored = gallery.score([row.id for row in rows], Query())
    matches = [match.model_copy(update=dict(row)) for match, row in zip(stored, rows, strict=True)]
    return as_csv(to_csv(matches), "sightings.csv")
