"""Finds and describes the people in an uploaded image file, which is not kept."""

from contextlib import suppress
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query, Request

from reid_sdk.errors import ImageError, ModelError, PluginError, SceneError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extractor import Extractor
from reid_sdk.media import images
from reid_sdk.web.routes.shared import Served, for_screen
from reid_sdk.web.schemas import Detections, Embeddings, Scene, UploadedPerson

_UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
_BoxText = Annotated[str, Query(pattern=r"^-?\d{1,6}(\.\d+)?(,-?\d{1,6}(\.\d+)?){3}$")]

router = APIRouter()


async def _body(request: Request) -> bytes:
    return await request.body()


def _picture(data: Annotated[bytes, Depends(_body)]) -> np.ndarray:
    try:
        return images.load(data)
    except ImageError as error:
        raise ImageError(f"Cannot read the photo: {error}.") from error


def _boxes(
    box: Annotated[list[_BoxText] | None, Query(max_length=100, description="x1,y1,x2,y2 in pixels.")] = None,
) -> list[list[float]]:
    return [list(map(float, one.split(","))) for one in box or ()]


Picture = Annotated[np.ndarray, Depends(_picture)]
GivenBoxes = Annotated[list[list[float]], Depends(_boxes)]


def _described(extractor: Extractor, person: Descriptor) -> UploadedPerson:
    parsing = extractor.parse(person)
    return UploadedPerson(
        box=person.box,
        descriptor=person.to_json(),
        picture=images.data_url(for_screen(parsing.image)),
        regions=images.data_url(for_screen(np.asarray(parsing.overlay()))),
    )


def _everyone_in(extractor: Extractor, picture: np.ndarray) -> list[Descriptor]:
    with suppress(SceneError):
        return extractor.extract(picture)
    try:
        boxes = extractor.detect(picture)
    except ModelError as error:
        raise SceneError(
            f"The photo looks like a whole scene, and no detector is at hand. Crop it to one person. {error}"
        ) from error
    if not len(boxes):
        raise ImageError("Nobody was found in the photo.")
    return extractor.extract(picture, boxes)


@router.post("/photo", openapi_extra=_UPLOAD)
def photo(gallery: Served, picture: Picture, boxes: GivenBoxes, whole: bool = False) -> list[UploadedPerson]:
    """The people in the photo, or in each `box` of it. With `whole`, all of it is one person."""
    extractor, boxes = gallery.extractor, [[0, 0, *picture.shape[1::-1]]] if whole else boxes
    people = extractor.extract(picture, boxes) if boxes else _everyone_in(extractor, picture)
    return [_described(extractor, person) for person in people if not person.is_empty]


@router.post("/scene", openapi_extra=_UPLOAD)
def scene(gallery: Served, picture: Picture) -> Scene:
    """The photo in a form that any browser shows, and its `person` if it is of just one. It never downloads."""
    extractor, person = gallery.extractor, None
    with suppress(SceneError, ModelError):  # without a working detector, a box can still be drawn
        person = _described(extractor, extractor.extract(picture)[0])
    height, width = picture.shape[:2]
    return Scene(picture=images.data_url(for_screen(picture)), width=width, height=height, person=person)


@router.post("/detect", openapi_extra=_UPLOAD)
def detect(gallery: Served, picture: Picture) -> Detections:
    """The boxes of the people in the photo, left to right. The detector's model is fetched on first use."""
    try:
        return Detections(boxes=gallery.extractor.detect(picture).astype(int).tolist())
    except (ModelError, PluginError) as error:
        raise ModelError(f"No detector is at hand to find people. {error}") from error


@router.post("/embed", openapi_extra=_UPLOAD)
def embed(gallery: Served, picture: Picture, boxes: GivenBoxes) -> Embeddings:
    """A unit vector for each `box` or, with none, for the whole photo. Compare them by dot product."""
    return Embeddings(embeddings=gallery.extractor.embed(picture, boxes or [[0, 0, *picture.shape[1::-1]]]).tolist())
