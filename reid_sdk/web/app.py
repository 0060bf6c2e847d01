"""The HTTP API, and the page that uses it."""

import base64
import json
from collections.abc import Collection
from importlib import resources
from importlib.metadata import version
from typing import Annotated, Any

import cv2
import numpy as np
from fastapi import Body, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool

from reid_sdk.errors import ImageError, ModelError, ReidError, SceneError, UnknownPersonError
from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extraction.parsing import REGION_COLOURS
from reid_sdk.gallery.export import to_csv, to_json
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.gallery.match import Matches
from reid_sdk.gallery.query import Query
from reid_sdk.media import images
from reid_sdk.media.crops import to_jpeg
from reid_sdk.web.guard import Guard
from reid_sdk.web.schemas import Overview, Problem, Results, Search, UploadedPerson

_FRAME_SIDE = 1280
_UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def _json(content: object, status: int = 200) -> Response:
    # ASCII escapes, since a file name need not be valid Unicode.
    return Response(json.dumps(content), status, media_type="application/json")


def _picture(data: bytes) -> Response:
    return Response(data, media_type="image/png" if data.startswith(b"\x89PNG") else "image/jpeg")


def _data_url(pixels: np.ndarray) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(pixels, _FRAME_SIDE)).decode()}"


def _people_in(gallery: Gallery, data: bytes, whole: bool) -> list[Descriptor]:
    extractor = gallery.extractor
    try:
        picture = images.load(data)
    except ImageError as error:
        raise ImageError(f"Cannot read the photo: {error}.") from error
    try:
        return extractor.extract(picture, [(0, 0, *picture.shape[1::-1])] if whole else None)
    except SceneError:
        try:
            boxes = extractor.detect(picture)
        except ModelError as error:
            raise SceneError(
                f"The photo looks like a whole scene, and no detector is at hand. Crop it to one person. {error}"
            ) from error
    if not len(boxes):
        raise ImageError("Nobody was found in the photo.")
    return extractor.extract(picture, boxes)


def create_app(gallery: Gallery, token: str | None = None, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names, besides loopback's, by which it may be reached."""
    # The interactive docs pages are off, since they load scripts from another site.
    app = FastAPI(
        title="reid-sdk",
        version=version("reid-sdk"),
        docs_url=None,
        redoc_url=None,
        responses={400: {"model": Problem}},
    )
    app.add_middleware(Guard, token=token, hosts=hosts)

    @app.exception_handler(ReidError)
    def refuse(_: Request, error: ReidError) -> Response:
        return _json(
            {"detail": str(error), "span": getattr(error, "span", None)},
            404 if isinstance(error, UnknownPersonError) else 400,
        )

    def matches(search: Search) -> Matches:
        query = Query(search.text, images=search.photos(), like=search.like, camera=search.camera)
        return gallery.search(
            query,
            **search.model_dump(
                include={"strict", "top", "rerank", "min_score", "cameras", "where", "after", "before"}
            ),
        )

    @app.get("/api/gallery")
    def overview() -> Overview:
        """What the gallery holds, and the words that queries know."""
        facts = gallery.info()
        colours = {region: colour for region, colour in REGION_COLOURS.items() if region in gallery.registry.regions}
        words = gallery.registry.language.words()
        return Overview(
            people=facts["people"],
            cameras=list(facts["cameras"]),
            has_video=facts["tracks"] > 0,
            words=words,
            region_colours=colours,
        )

    @app.post("/api/search", response_model=Results)
    def search(search: Annotated[Search, Body()]) -> Any:
        """Search by text, photos, or both."""
        understood = gallery.understand(search.text, search.strict) if search.text and search.text.strip() else None
        return _json(to_json(matches(search), understood, search.explain))

    @app.post("/api/search.csv", response_class=Response)
    def search_as_csv(search: Annotated[Search, Body()]) -> Response:
        """The same results, for a spreadsheet."""
        content = to_csv(matches(search)).encode("utf-8-sig", errors="backslashreplace")
        return Response(
            content, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="results.csv"'}
        )

    @app.post("/api/photo", openapi_extra=_UPLOAD)
    async def photo(request: Request, whole: bool = False) -> list[UploadedPerson]:
        """The people in an uploaded image file, which is not kept. With `whole`, all of it is one person."""

        def describe(data: bytes) -> list[UploadedPerson]:
            return [
                UploadedPerson(
                    box=one.box,
                    descriptor=one.to_json(),
                    picture=_data_url(parsing.image),
                    regions=_data_url(np.asarray(parsing.overlay())),
                )
                for one in _people_in(gallery, data, whole)
                for parsing in [gallery.extractor.parse(one)]
            ]

        return await run_in_threadpool(describe, await request.body())

    @app.get("/api/thumbnail", response_class=Response)
    def thumbnail(id: str) -> Response:
        """A stored person's picture."""
        return _picture(gallery.thumbnail(id))

    @app.get("/api/regions", response_class=Response)
    def regions(id: str) -> Response:
        """That picture with its regions tinted."""
        return _picture(to_jpeg(np.asarray(gallery.parsing(id).overlay()), _FRAME_SIDE))

    @app.get("/api/frame", response_class=Response)
    def frame(id: str) -> Response:
        """The photo or video frame that they were found in, with their box drawn."""
        pixels = np.array(gallery.frame(id))
        if box := gallery.person(id).box:
            cv2.rectangle(pixels, box[:2], box[2:], (250, 204, 21), max(len(pixels) // 200, 2))
        return _picture(to_jpeg(pixels, _FRAME_SIDE))

    app.mount("/", StaticFiles(directory=str(resources.files("reid_sdk.web") / "static"), html=True))
    return app
