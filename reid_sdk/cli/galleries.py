"""`index`, `info` and `forget`."""

import os
import re
import time
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.cli.shared import DEFAULT_GALLERY, GalleryOption, JsonOption, show, tell
from reid_sdk.errors import ReidError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def index(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Pictures, videos and folders. With none, only bring the gallery up to date."),
    ] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
    profile: shared.ProfileOption = None,
    channels: shared.ChannelOption = None,
    camera: Annotated[str | None, typer.Option(help="The camera that all of these came from.")] = None,
    camera_pattern: Annotated[
        str | None, typer.Option(help=r"A regular expression that finds the camera in each path, like '_c(\d+)'.")
    ] = None,
    detect: Annotated[
        bool | None, typer.Option("--detect/--crops", help="Find the people in photos, or take each as one person.")
    ] = None,
    detector: shared.DetectorOption = None,
    detector_model: shared.DetectorModelOption = None,
    fps: Annotated[float, typer.Option(help="Frames to look at per second of video.")] = 3.0,
    prune: Annotated[
        bool, typer.Option("--prune", help="Forget people whose files have gone from these folders.")
    ] = False,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Extract on this Ray cluster.")] = None,
    device: shared.DeviceOption = "cpu",
    threads: shared.ThreadsOption = None,
) -> None:
    """Add people to a gallery. Running it again adds only what is new or changed."""
    from reid_sdk.gallery.storage.store import is_vacant
    from reid_sdk.gallery.writing.indexing import check_any_media

    started, chosen = time.monotonic(), reid_sdk.Profile.load(profile) if profile else None
    if paths and is_vacant(gallery):
        check_any_media(paths)
    if detector or detector_model:
        base = chosen or ("default" if is_vacant(gallery) else reid_sdk.Gallery.open(gallery).registry.profile)
        chosen, detect = shared.with_detector(base, detector, detector_model), detect is not False
        reid_sdk.Registry(chosen).detector  # noqa: B018 (a misspelt name must not be stored)
    if not paths:
        opened = reid_sdk.Gallery.open(gallery, chosen, channels=channels or (), device=device, threads=threads)
        with shared.progress_bar("Refreshing") as progress:
            opened.refresh(progress)
        tell(f"{opened.path} is up to date: {len(opened):,} people.")
        return
    opened = reid_sdk.Gallery.create(
        gallery, chosen, channels=channels or (), device=device, threads=threads, exist_ok=True
    )
    with shared.progress_bar("Indexing") as progress:
        report = opened.add(
            paths, camera=camera, camera_pattern=camera_pattern, detect=detect, fps=fps, ray=ray, progress=progress
        )
    if report.missing and prune:
        tell(f"Forgot {opened.forget(report.missing):,} people whose files are gone.")
    elif report.missing:
        tell(
            f"{len(report.missing):,} indexed files are gone, such as {report.missing[0]}. "
            "Their people are kept; --prune forgets them."
        )
    counts = {"unchanged": report.unchanged, "moved": report.moved, "skipped": len(report.skipped)}
    others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    tell(
        f"Stored {report.added:,} people from {report.read:,} files{others}, in {time.monotonic() - started:.1f} s. "
        f"{opened.path} holds {len(opened):,}."
    )


def info(gallery: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Show what a gallery holds."""
    facts = reid_sdk.Gallery.open(gallery).info()
    if as_json:
        shared.show_json(facts)
        return
    for name, value in facts.items():
        listed = ", ".join(f"{key} ({item})" for key, item in value.items()) if isinstance(value, dict) else value
        show(f"{name:<10}{'none' if listed == '' else listed}")


def forget(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Source files or folders, whether or not they still exist.")
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", help="A person's id. Repeatable.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="All who were added longer ago than this: 30d, 12h.")
    ] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Erase people from a gallery, for good."""
    if not paths and not ids and older_than is None:
        raise ReidError("Say whom to forget: give paths, --id or --older-than.")
    age = None
    if older_than is not None:
        if not (
            found := re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]+)?) ?(s|sec|m|min|h|hour|d|day|w|week)s?", older_than.lower())
        ) or older_than.lower().endswith("ms"):
            raise ReidError(
                f"--older-than takes a number and a unit (s, m, h, d or w), such as 30d, not '{older_than}'."
            )
        age = timedelta(seconds=float(found[1]) * _SECONDS[found[2][0]])
    opened = reid_sdk.Gallery.open(gallery)
    count = opened.forget(paths or (), ids=ids or (), older_than=age)
    if not count and age is None:
        raise ReidError(
            f"Nobody in {opened.path} comes from {', '.join(map(os.fspath, [*(paths or ()), *(ids or ())]))}."
        )
    tell(f"Forgot {count:,} people; {len(opened):,} remain. The source files were not touched.")
