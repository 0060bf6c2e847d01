"""`describe` and `compare`, and choosing the person in a photo."""

from pathlib import Path
from typing import Annotated, Any

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.cli.shared import JsonOption, ProfileOption, show
from reid_sdk.errors import ImageError, ReidError

DetectOption = Annotated[bool, typer.Option("--detect", help="Find the people in the photo first.")]
PersonOption = Annotated[
    int | None, typer.Option(min=1, help="Which of the people found, counted from the left. Implies --detect.")
]
BoxOption = Annotated[str | None, typer.Option(metavar="X1,Y1,X2,Y2", help="Where the person is, in pixels.")]
ExplainOption = Annotated[bool, typer.Option("--explain", help="Show the score by region and channel.")]


def chosen_person(
    extractor: reid_sdk.Extractor, photo: Path, detect: bool, person: int | None, box: str | None
) -> reid_sdk.Crop:
    from reid_sdk.extraction.photos import as_crop
    from reid_sdk.media.crops import cut
    from reid_sdk.media.images import load

    corners: Any = box and box.replace(",", " ").split()
    if not corners and (detect or person):
        found = extractor.detect(photo).astype(int).tolist()
        if not found:
            raise ImageError(f"Nobody was found in {photo}.")
        if (person is None and len(found) > 1) or (person or 1) > len(found):
            listing = "".join(
                f"\n  --person {number}  box {','.join(map(str, one))}" for number, one in enumerate(found, 1)
            )
            raise ReidError(f"{photo} shows {len(found)} people. Choose one; from left to right they are:{listing}")
        corners = found[(person or 1) - 1]
    return (corners and cut(load(photo), [corners], str(photo))[0]) or as_crop(photo)


def describe(
    photo: Path,
    regions: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also write a picture of the regions.")
    ] = None,
    detect: DetectOption = False,
    person: PersonOption = None,
    box: BoxOption = None,
    detector: shared.DetectorOption = None,
    detector_model: shared.DetectorModelOption = None,
    profile: ProfileOption = None,
    channels: shared.ChannelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a person wears, as a query that finds them."""
    extractor = reid_sdk.Extractor(
        shared.with_detector(profile or "default", detector, detector_model), channels=channels or ()
    )
    chosen = chosen_person(extractor, photo, detect or bool(detector or detector_model), person, box)
    description = extractor.describe(chosen)
    if regions:
        shared.save_picture(extractor.parse(chosen).with_legend(), regions)
    if as_json:
        shared.show_json({"text": str(description), **description.model_dump()})
    else:
        show(description)


def compare(
    first: Path,
    second: Path,
    detect: DetectOption = False,
    person: PersonOption = None,
    box: BoxOption = None,
    detector: shared.DetectorOption = None,
    detector_model: shared.DetectorModelOption = None,
    profile: ProfileOption = None,
    channels: shared.ChannelOption = None,
    explain: Annotated[
        bool, typer.Option("--explain/--no-explain", help="Show the score by region and channel.")
    ] = True,
    as_json: JsonOption = False,
) -> None:
    """Score two photos against each other, with no gallery. --detect, --person and --box apply to both."""
    extractor = reid_sdk.Extractor(
        shared.with_detector(profile or "default", detector, detector_model), channels=channels or ()
    )
    detect = detect or bool(detector or detector_model)
    comparison = extractor.compare(*(chosen_person(extractor, photo, detect, person, box) for photo in (first, second)))
    if as_json:
        shared.show_json(comparison.model_dump())
    else:
        show(comparison.explanation if explain else f"{comparison.score:.4f}")
