"""What every route needs: the gallery, and ways to answer."""

import json
from typing import Annotated

import numpy as np
from fastapi import Depends, Request, Response

from reid_sdk.gallery.gallery import Gallery
from reid_sdk.media.crops import to_jpeg

_FRAME_SIDE = 1280


async def _gallery(request: Request) -> Gallery:
    return request.app.state.gallery


Served = Annotated[Gallery, Depends(_gallery)]


def as_json(content: object, status: int = 200) -> Response:
    # ASCII escapes, since a file name need not be valid Unicode.
    return Response(json.dumps(content), status, media_type="application/json")


def as_file(content: bytes, media_type: str, name: str) -> Response:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def as_csv(table: str, name: str) -> Response:
    return as_file(table.encode("utf-8-sig", errors="backslashreplace"), "text/csv", name)


def for_screen(pixels: np.ndarray) -> bytes:
    return to_jpeg(pixels, _FRAME_SIDE)
