"""`info`, `forget` and `clock`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.cli.shared import DEFAULT_GALLERY, GalleryOption, JsonOption, show, tell
from reid_sdk.errors import ReidError

_LISTED = 50


def info(gallery: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Show what a gallery holds, the times that it covers, and what was skipped."""
    facts = reid_sdk.Gallery.open(gallery).info()
    if as_json:
        shared.show_json(facts)
        return
    sections = {
        "Coverage": map(_camera_line, facts.pop("coverage")),
        "Videos, and files that gave nobody": map(_source_line, facts.pop("sources")),
        "Skipped": (f"{one['path']}: {one['reason']}" for one in facts.pop("skipped")),
    }
    for name, value in facts.items():
        listed = ", ".join(f"{key} ({item})" for key, item in value.items()) if isinstance(value, dict) else value
        show(f"{name:<10}{'none' if listed == '' else listed}")
    for title, section in sections.items():
        if lines := list(section):
            more = [f"and {len(lines) - _LISTED:,} more; --json lists all"] if len(lines) > _LISTED else []
            show("\n  ".join([f"\n{title}", *lines[:_LISTED], *more]))


def _times(entry: dict[str, Any]) -> str:
    if not entry.get("from"):
        return "no date or time"
    first, last = (shared.time_text(entry[end]) for end in ("from", "to"))
    return first if first == last else f"{first} to {last}"


def _camera_line(entry: dict[str, Any]) -> str:
    parts = [f"{entry['sightings']:,} sightings", _times(entry)]
    if entry["from"] and entry["untimed"]:
        parts.append(f"{entry['untimed']:,} with no time")
    if clock := entry["clock"]:
        parts.append(f"clock shifted by {clock['shift']:+g} s, zone {clock['zone'] or 'not set'}")
    return f"{entry['camera'] or '(no camera)'}: {', '.join(parts)}"


def _source_line(entry: dict[str, Any]) -> str:
    def parts() -> Iterator[str]:
        yield f"{entry['people']:,} crops" if entry["people"] else "nobody"
        if "camera" in entry:
            yield f"camera {entry['camera']}"
        if "seconds" in entry:
            yield f"{entry['seconds']:,.0f} s"
        yield _times(entry) + (f" ({entry['when_from']})" if "when_from" in entry else "")
        if "unfinished" in entry:
            yield "not yet indexed to its end"
        yield from entry.get("notes", ())

    return f"{entry['path']}: {', '.join(parts())}"


def forget(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(readable=False, help="Source files or folders, whether or not they still exist."),
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", help="A person's id. Repeatable.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="All who were added longer ago than this: 30d, 12h.")
    ] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Erase people from a gallery. Indexing their files again does not bring them back."""
    if not paths and not ids and older_than is None:
        raise ReidError("Say whom to forget: give paths, --id or --older-than.")
    age = None if older_than is None else shared.age_in(older_than)
    opened = reid_sdk.Gallery.open(gallery)
    count = opened.forget(paths or (), ids=ids or (), older_than=age)
    if not count and age is None:
        raise ReidError(
            f"Nobody in {opened.path} comes from {', '.join(map(os.fspath, [*(paths or ()), *(ids or ())]))}."
        )
    tell(f"Forgot {count:,} people; {len(opened):,} remain. The source files were not touched.")


def clock(
    camera: Annotated[str | None, typer.Argument(help="Without it, the sightings that have no camera.")] = None,
    shift: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="Add this to its times: 1h, -2m30s, or 0s to undo.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option("--timezone", metavar="NAME", help="The zone that it is in: Europe/London.")
    ] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Correct a camera's clock, without indexing again."""
    from reid_sdk.gallery.moments import duration_in

    if shift is None and zone is None:
        raise ReidError("Say how to correct the clock: give --shift or --timezone.")
    opened = reid_sdk.Gallery.open(gallery)
    opened.set_clock(camera, shift=None if shift is None else duration_in(shift), zone=zone)
    for entry in opened.info()["coverage"]:
        if entry["camera"] == camera:
            tell(_camera_line(entry))
