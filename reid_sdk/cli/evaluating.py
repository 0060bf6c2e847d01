"""`evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import reid_sdk
from reid_sdk.cli import shared


def evaluate(
    dataset: Annotated[
        Path,
        typer.Argument(
            help="A folder in the Market-1501 layout, or a CSV of path, identity, and split or description."
        ),
    ],
    profile: shared.ProfileOption = None,
    channels: shared.ChannelOption = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Also show what each channel adds.")] = False,
    rerank: shared.RerankOption = False,
    cameras: Annotated[bool, typer.Option(help="Whether calibration may know the cameras.")] = True,
    split: Annotated[Literal["test", "train"], typer.Option(help="Choose settings on train; report on test.")] = "test",
    false_match_rate: Annotated[float, typer.Option(help="The rate that the suggested threshold allows.")] = 0.001,
    cache: Annotated[bool, typer.Option(help="Keep the vectors for the next run.")] = True,
    device: shared.DeviceOption = "cpu",
    threads: shared.ThreadsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Measure search by photo or by description, on labelled images."""
    with shared.progress_bar("Extracting") as progress:
        evaluation = reid_sdk.evaluate(
            dataset,
            profile or "default",
            channels=channels or (),
            ablate=ablate,
            rerank=rerank,
            cameras_known=cameras,
            split=split,
            false_match_rate=false_match_rate,
            cache=cache,
            device=device,
            threads=threads,
            progress=progress,
        )
    if as_json:
        shared.show_json(evaluation.model_dump())
    else:
        shared.show(evaluation)
