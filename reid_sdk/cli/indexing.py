"""`index`."""

import os
import shlex
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.cli.shared import DEFAULT_GALLERY, GalleryOption, tell
from reid_sdk.errors import ReidError

_NAMED = 5


def index(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            readable=False, help="Pictures, videos and folders. With none, only bring the gallery up to date."
        ),
    ] = None,
    gallery: GalleryOption = DEFAULT_GALLERY,
    profile: shared.ProfileOption = None,
    channels: shared.ChannelOption = None,
    camera: Annotated[str | None, typer.Option(help="The camera that all of these came from.")] = None,
    camera_pattern: Annotated[
        str | None, typer.Option(help=r"A regular expression that finds the camera in each path, like '_c(\d+)'.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="WHEN", help="When this one file's recording began: 2026-03-01T14:00+01:00.")
    ] = None,
    detect: Annotated[
        bool | None, typer.Option("--detect/--crops", help="Find the people in photos, or take each as one person.")
    ] = None,
    detector: shared.DetectorOption = None,
    detector_model: shared.DetectorModelOption = None,
    fps: Annotated[float | None, typer.Option(help="Frames to look at per second of video. At first, 3.")] = None,
    rotate: Annotated[
        int | None, typer.Option(metavar="DEGREES", help="Turn these videos clockwise: 90, 180 or 270.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Pass over such files or folders: '*.gif'. Repeatable.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Erase people whose files have been deleted from these folders.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Store people from these files even if they were forgotten.")
    ] = False,
    watch: Annotated[
        bool,
        typer.Option("--watch", help="Keep running, and index each new file in these folders when it is finished."),
    ] = False,
    retention: Annotated[
        str | None, typer.Option(metavar="AGE", help="Forget people who were added longer ago than this: 30d.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Extract on the Ray cluster that this machine is a node of.")
    ] = None,
    device: shared.DeviceOption = "cpu",
    threads: shared.ThreadsOption = None,
) -> None:
    """Add people to a gallery. Running it again adds only what is new or changed."""
    from reid_sdk.gallery.moments import moment_in
    from reid_sdk.gallery.storage.store import is_vacant
    from reid_sdk.media.files import check_any_media

    started, chosen = time.monotonic(), reid_sdk.Profile.load(profile) if profile else None
    began = None if start is None else moment_in(start)
    age = None if retention is None else shared.age_in(retention)
    if watch and (not paths or start or restore):
        raise ReidError("--watch needs a folder, and goes with neither --start nor --restore.")
    if paths and is_vacant(gallery) and not (watch and all(map(os.path.isdir, paths))):
        check_any_media(paths)
    if detector or detector_model:
        base = (chosen or "default") if is_vacant(gallery) else reid_sdk.Gallery.open(gallery, chosen).registry.profile
        chosen, detect = shared.with_detector(base, detector, detector_model), detect is not False
        reid_sdk.Registry(chosen).detector  # noqa: B018 (a misspelt name must not be stored)
    if not paths:
        if any(value not in (None, False) for value in (start, rotate, restore, retention)):
            raise ReidError("--start, --rotate, --restore and --retention need files or folders to index.")
        opened = reid_sdk.Gallery.open(gallery, chosen, channels=channels or (), device=device, threads=threads)
        with shared.progress_bar("Refreshing") as progress:
            opened.refresh(progress)
        tell(f"{opened.path} is up to date: {len(opened):,} people.")
        return
    opened = reid_sdk.Gallery.create(
        gallery, chosen, channels=channels or (), device=device, threads=threads, exist_ok=True
    )
    options: dict[str, Any] = {
        "camera": camera, "camera_pattern": camera_pattern, "detect": detect, "fps": fps, "rotate": rotate,
        "exclude": exclude or (), "prune": prune, "restore": restore, "ray": ray, "processes": True,
    }  # fmt: skip
    if watch:
        tell(f"Watching {', '.join(map(str, paths))}. Press Ctrl-C to stop.")
        for report in reid_sdk.watch(opened, paths, retention=age, **options):
            _tell_report(report, opened)
        return
    with shared.progress_bars() as bars:
        files, footage = bars.add("Files"), bars.add("Footage", lambda seconds: str(timedelta(seconds=round(seconds))))
        report = opened.add(paths, start=began, progress=files, footage=footage, **options)
    if age is not None:
        tell(f"Forgot {opened.forget(older_than=age):,} people who were past the retention period.")
    _tell_report(report, opened, f", in {time.monotonic() - started:.1f} s")


def _tell_report(report: reid_sdk.AddReport, gallery: reid_sdk.Gallery, time_taken: str = "") -> None:
    from reid_sdk.media.kinds import is_video

    for path in report.empty[:_NAMED]:
        tell(f"Nobody was found in {path}." + " If its camera lies on its side, try --rotate 90." * is_video(path))
    if len(report.empty) > _NAMED:
        tell(f"Nobody was found in {len(report.empty) - _NAMED:,} more files; reid-sdk info lists them.")
    if report.forgotten:
        tell(f"Passed over {report.forgotten:,} files whose people were forgotten; --restore stores them again.")
    if report.pruned:
        tell(f"Forgot {report.pruned:,} people whose files are gone.")
    elif report.missing:
        tell(
            f"{len(report.missing):,} indexed files are gone, such as {report.missing[0]}. "
            "Their people are kept; --prune forgets them."
        )
    _tell_spared(report.spared, gallery)
    counts = {
        "unchanged": report.unchanged,
        "moved": report.moved,
        "relabelled": report.relabelled,
        "skipped": len(report.skipped),
    }
    others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    tell(
        f"Stored {report.added:,} people from {report.read:,} files{others}{time_taken}. "
        f"{gallery.path} holds {len(gallery):,}."
    )


def _tell_spared(spared: list[str], gallery: reid_sdk.Gallery) -> None:
    """A folder is named for forgetting only if no file that is still there would go with it."""
    from reid_sdk.media.files import media_in

    folders = Counter(map(os.path.dirname, spared))
    for folder, count in folders.most_common(_NAMED):
        holds_others = any(media_in(folder, lambda *_: None))
        targets = [path for path in spared if os.path.dirname(path) == folder][:_NAMED] if holds_others else [folder]
        tell(
            f"Kept the people of {count:,} files that were not found in {folder}, which may be unmounted, renamed or "
            f"unreadable. If they are gone for good, run: "
            f"{shlex.join(['reid-sdk', 'forget', *targets, '--gallery', str(gallery.path)])}"
        )
    if len(folders) > _NAMED:
        tell(f"The same goes for {len(folders) - _NAMED:,} more folders.")
