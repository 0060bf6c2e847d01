"""Options and output that several commands have in common."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reid_sdk.errors import ReidError

if TYPE_CHECKING:
    from PIL.Image import Image
    from rich.progress import Progress

    from reid_sdk.profiles.profile import Profile

DEFAULT_GALLERY = Path("gallery.reid")
GalleryOption = Annotated[
    Path, typer.Option("--gallery", "-g", envvar="REID_SDK_GALLERY", help="The gallery's folder.")
]
ProfileOption = Annotated[str | None, typer.Option(help="default, paper-lbp, paper-sae, or a TOML file.")]
ChannelOption = Annotated[list[str] | None, typer.Option("--channel", help="Add an installed channel. Repeatable.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DemoOption = Annotated[bool, typer.Option("--demo", help="Use figures that the package draws.")]
RerankOption = Annotated[
    bool, typer.Option("--rerank", help="Re-rank a photo's best candidates by their shared neighbours.")
]
DeviceOption = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where the models run.")]
ThreadsOption = Annotated[int | None, typer.Option(min=1, help="Threads to use. By default, every core.")]
DetectorOption = Annotated[str | None, typer.Option(help="yolox (the default), detr, or a plugin's. Implies --detect.")]
DetectorModelOption = Annotated[Path | None, typer.Option(help="The detector's model on disk. Implies --detect.")]


def printable(text: object) -> str:
    """A file name may hold characters that would steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in str(text))


def show(text: object) -> None:
    typer.echo(printable(text))


def tell(text: object) -> None:
    typer.echo(printable(text), err=True)


def show_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))


def time_text(time: str | datetime) -> str:
    return datetime.fromisoformat(str(time)).isoformat(" ", "seconds")


def age_in(text: str) -> timedelta:
    from reid_sdk.gallery.moments import duration_in

    if (age := duration_in(text)) < timedelta(0):
        raise ReidError(f"An age cannot be negative, as '{text}' is.")
    return age


def save_picture(picture: Image, path: Path) -> None:
    try:
        picture.save(path)
    except (OSError, ValueError) as error:
        raise ReidError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error
    tell(f"Wrote {path}.")


def with_detector(profile: str | Profile, name: str | None, model: Path | None) -> Profile:
    from reid_sdk.profiles.profile import Profile

    choice: dict[str, Any] = {"name": name} if name else {}
    if model:
        choice["options"] = {"path": os.path.abspath(model)}
    return Profile.load(profile).updated({"detector": choice})


class Bars:
    """Progress bars on a terminal. Each appears when it is first told anything."""

    def __init__(self, display: Progress) -> None:
        self._display = display

    def add(self, label: str, amount: Callable[[float], str] = "{:,}".format) -> Callable[[float, float], None]:
        task = self._display.add_task(label, total=None, visible=False, counts="")

        def update(done: float, total: float) -> None:
            counts = f"{amount(done)} of {amount(total)}"
            self._display.update(task, completed=done, total=total, counts=counts, visible=True)

        return update


@contextmanager
def progress_bars() -> Iterator[Bars]:
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        "{task.fields[counts]},",
        progress.TimeRemainingColumn(),
        "left",
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, disable=not sys.stderr.isatty()
    ) as display:
        yield Bars(display)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    with progress_bars() as bars:
        yield bars.add(label)
