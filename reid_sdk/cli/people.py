"""`follow`, `decide` and `decisions`."""

from typing import Annotated

import typer

import reid_sdk
from reid_sdk.cli import photos, results, shared
from reid_sdk.cli.shared import DEFAULT_GALLERY, show, tell
from reid_sdk.errors import ReidError

IdArgument = Annotated[str, typer.Argument(help="The id of a sighting, as search prints it.")]


def follow(
    id: IdArgument,
    gallery: shared.GalleryOption = DEFAULT_GALLERY,
    demo: shared.DemoOption = False,
    cameras: results.CamerasOption = None,
    after: results.AfterOption = None,
    before: results.BeforeOption = None,
    explain: photos.ExplainOption = False,
    as_json: shared.JsonOption = False,
    as_csv: results.CsvOption = False,
) -> None:
    """List one person's sightings in time order, each marked likely or possible."""
    output = results.Output(as_json, as_csv, explain)
    if demo:
        from reid_sdk.demo import demo_gallery

        opened = demo_gallery(reid_sdk.Profile.load("default"))
    else:
        opened = reid_sdk.Gallery.open(gallery)
    matches = opened.follow(id, cameras=cameras or (), after=after, before=before)
    if not matches:
        tell("None of this person's sightings passes the filters.")
    output.show(matches)


def decide(
    first: IdArgument,
    second: IdArgument,
    same: Annotated[bool, typer.Option("--same", help="They show one person.")] = False,
    different: Annotated[bool, typer.Option("--different", help="They show two people.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the decision on these two.")] = False,
    gallery: shared.GalleryOption = DEFAULT_GALLERY,
) -> None:
    """Say that two sightings are the same person, or are not. Groups obey this."""
    if same + different + undo != 1:
        raise ReidError("Choose one of --same, --different and --undo.")
    opened = reid_sdk.Gallery.open(gallery)
    earlier = opened.decisions()
    opened.decide(first, second, None if undo else same)
    if undo:
        tell("There was no decision on these two." if opened.decisions() == earlier else "Undid the decision.")
    else:
        tell(f"Stored that {first} and {second} are {'the same person' if same else 'different people'}.")


def decisions(gallery: shared.GalleryOption = DEFAULT_GALLERY, as_json: shared.JsonOption = False) -> None:
    """List the stored decisions, oldest first."""
    stored = reid_sdk.Gallery.open(gallery).decisions()
    if as_json:
        shared.show_json({"decisions": [decision.model_dump() for decision in stored]})
        return
    for decision in stored:
        show(f"{'same' if decision.same else 'different':<9}  {decision.first}  {decision.second}")
    if not stored:
        tell("The gallery has no decisions.")
