"""Puts the HTTP API and the page together."""

from collections.abc import Collection
from importlib import resources
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from reid_sdk.errors import ReidError, UnknownPersonError
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.web.guard import Guard
from reid_sdk.web.routes import handover, people, pictures, searching, uploads
from reid_sdk.web.routes.shared import as_json
from reid_sdk.web.schemas import Problem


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
    app.state.gallery = gallery
    app.add_middleware(Guard, token=token, hosts=hosts)

    @app.exception_handler(ReidError)
    def refuse(_: Request, error: ReidError) -> Response:
        return as_json(
            {"detail": str(error), "span": getattr(error, "span", None)},
            404 if isinstance(error, UnknownPersonError) else 400,
        )

    for routes in (searching, uploads, pictures, people, handover):
        app.include_router(routes.router, prefix="/api")
    app.mount("/", StaticFiles(directory=str(resources.files("reid_sdk.web") / "static"), html=True))
    return app
