"""`search`."""

import json
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import reid_sdk
from reid_sdk.cli import photos, results, shared
from reid_sdk.cli.shared import DEFAULT_GALLERY, printable, tell
from reid_sdk.errors import ReidError


def search(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="A description: 'red shirt, black pants, no hat'.")
    ] = None,
    images: Annotated[
        list[Path] | None, typer.Option("--image", "-i", help="A photo of the person. Repeatable.")
    ] = None,
    like: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Someone in the gallery, as the photo. Repeatable.")
    ] = None,
    gallery: shared.GalleryOption = DEFAULT_GALLERY,
    within: Annotated[
        Path | None, typer.Option("--in", help="Search this folder or file directly, and keep nothing.")
    ] = None,
    demo: shared.DemoOption = False,
    top: Annotated[int, typer.Option(min=1, help="How many results.")] = 10,
    group: Annotated[
        bool, typer.Option("--group", help="One result for each group of sightings whose clothes match.")
    ] = False,
    min_score: Annotated[float, typer.Option(help="Leave out results that score lower.")] = 0.0,
    strict: Annotated[
        bool, typer.Option("--strict", help="Refuse a description rather than ignore any of it.")
    ] = False,
    rerank: shared.RerankOption = False,
    query_camera: Annotated[
        str | None, typer.Option(help="The camera that took the photo. It helps calibration.")
    ] = None,
    cameras: results.CamerasOption = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Only people with this metadata. Repeatable.")
    ] = None,
    after: results.AfterOption = None,
    before: results.BeforeOption = None,
    detect: photos.DetectOption = False,
    person: photos.PersonOption = None,
    box: photos.BoxOption = None,
    detector: shared.DetectorOption = None,
    detector_model: shared.DetectorModelOption = None,
    profile: shared.ProfileOption = None,
    channels: shared.ChannelOption = None,
    explain: photos.ExplainOption = False,
    sheet: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Also write the results as a picture.")] = None,
    as_json: shared.JsonOption = False,
    as_csv: results.CsvOption = False,
    device: shared.DeviceOption = "cpu",
) -> None:
    """Find people by a description, by photos, or by both."""
    text = " ".join(words) if words else None
    if text is None and not any((images, like, cameras, where, after, before)):
        raise ReidError('Give a description, such as "red shirt, black pants", a photo with --image, or a filter.')
    if demo and within:
        raise ReidError("Choose one of --demo and --in.")
    output = results.Output(as_json, as_csv, explain)
    filters: dict[str, Any] = {
        "cameras": cameras or (),
        "where": dict(map(_condition, where or ())),
        "after": after,
        "before": before,
    }
    detect = detect or bool(detector or detector_model)
    with ExitStack() as cleanup:
        if demo or within:
            registry = reid_sdk.Registry(profile or "default", channels=channels or ())
        else:
            opened = reid_sdk.Gallery.open(gallery, profile, channels=channels or (), device=device)
            registry = opened.registry
        if detector or detector_model:
            registry = registry.with_profile(shared.with_detector(registry.profile, detector, detector_model))
        understood = None if text is None else registry.language.understand(text, strict)
        if understood:
            _tell_understanding(understood, is_announced=not (as_json or as_csv))
        people = [
            photos.chosen_person(reid_sdk.Extractor(registry), image, detect, person, box) for image in images or ()
        ]
        if demo:
            from reid_sdk.demo import demo_gallery

            opened = demo_gallery(registry.profile)
        elif within:
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "gallery"
            opened = reid_sdk.Gallery.create(scratch, registry.profile, device=device)
            with shared.progress_bar("Indexing") as progress:
                opened.add(within, detect=detect or None, progress=progress)
        query = reid_sdk.Query(text, images=people, like=like, camera=query_camera)
        matches = opened.search(query, top=top, group=group, rerank=rerank, min_score=min_score, **filters)
        if sheet:
            title = ", ".join([*([text] if text else []), *(image.name for image in images or ())])
            shared.save_picture(reid_sdk.contact_sheet(opened, matches, printable(title)), sheet)
        if not matches:
            tell("Nobody matches." if len(opened) else "The gallery is empty.")
        output.show(matches, understood)


def _tell_understanding(understood: reid_sdk.Understanding, is_announced: bool) -> None:
    if is_announced:
        tell(f"Searching for: {understood}")
    for one in understood.ignored:
        verb = "Corrected" if one.correction else "Ignored"
        tell(f"{verb} {one.text!r} (at character {one.span[0] + 1}): {one.reason}")


def _condition(text: str) -> tuple[str, list[object]]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ReidError(f"--where takes KEY=VALUE, not '{text}'.")
    values: list[object] = [value]
    with suppress(ValueError):
        values.append(json.loads(value))  # floor=2 finds both 2 and "2"
    return key, values
