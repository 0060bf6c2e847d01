"""A stored person's pictures."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response

from reid_sdk.media.images import media_type
from reid_sdk.web.routes.shared import Served, for_screen

router = APIRouter(default_response_class=Response)


def _picture(data: bytes) -> Response:
    return Response(data, media_type=media_type(data))


@router.get("/thumbnail")
def thumbnail(gallery: Served, id: str) -> Response:
    """A stored person's picture."""
    return _picture(gallery.thumbnail(id))


@router.get("/regions")
def regions(gallery: Served, id: str, lit: Annotated[list[str] | None, Query(max_length=20)] = None) -> Response:
    """That picture with its regions tinted or, with `lit`, dimmed but for those regions."""
    parsing = gallery.parsing(id)
    return _picture(for_screen(np.asarray(parsing.spotlight(lit) if lit else parsing.overlay())))


@router.get("/frame")
def frame(gallery: Served, id: str, box: bool = True) -> Response:
    """The photo or video frame that they were found in, with their box drawn."""
    return _picture(for_screen(gallery.frame(id, boxed=box)))
