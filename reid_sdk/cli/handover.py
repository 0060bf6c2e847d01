"""`clip` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

import reid_sdk
from reid_sdk.cli.shared import DEFAULT_GALLERY, GalleryOption, tell
from reid_sdk.errors import ReidError


def clip(
    id: Annotated[str, typer.Argument(metavar="ID", help="A sighting in a video, as search shows it.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The MP4 file to write.")] = Path("clip.mp4"),
    margin: Annotated[float, typer.Option(help="Seconds to keep before and after the sighting.")] = 2.0,
    box: Annotated[bool, typer.Option("--box", help="Draw a box around the person.")] = False,
    blur: Annotated[bool, typer.Option("--blur", help="Blur everyone else.")] = False,
    gallery: GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Cut a sighting from its video, as a file that browsers play."""
    reid_sdk.Gallery.open(gallery).clip(id, out, margin=margin, box=box, blur=blur)
    tell(f"Wrote {out}." + " Watch it before you pass it on: a detector can miss somebody." * blur)


def report(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The sightings, as search shows them.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The HTML file to write.")] = Path("report.html"),
    text: Annotated[str | None, typer.Option("--query", help="The description that they were found by.")] = None,
    images: Annotated[
        list[Path] | None, typer.Option("--image", "-i", help="A photo that they were found by. Repeatable.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The report's heading.")] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Write chosen sightings as one HTML page. With no query, each is compared with the first."""
    query = reid_sdk.Query(text, images=images) if text or images else None
    page = reid_sdk.Gallery.open(gallery).report(ids, query, title=title)
    try:
        out.write_text(page, "utf-8")
    except OSError as error:
        raise ReidError(f"Cannot write {out}: {error.strerror}.") from error
    tell(f"Wrote {out}.")
