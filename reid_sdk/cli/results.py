"""What the commands that list matches have in common: their filters, and how they print."""

import sys
import textwrap
from dataclasses import dataclass
from typing import Annotated

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.errors import ReidError

CamerasOption = Annotated[list[str] | None, typer.Option("--camera", help="Only people from this camera. Repeatable.")]
AfterOption = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="Only people seen from then on: 2026-03-01 14:00, or 1:30 into a video."),
]
BeforeOption = Annotated[str | None, typer.Option(metavar="WHEN", help="Only people seen up to then.")]
CsvOption = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
_INDENT = " " * 5


@dataclass(frozen=True)
class Output:
    as_json: bool
    as_csv: bool
    explain: bool

    def __post_init__(self) -> None:
        if self.as_json and self.as_csv:
            raise ReidError("Choose one of --json and --csv.")

    def show(self, matches: reid_sdk.Matches, understood: reid_sdk.Understanding | None = None) -> None:
        from reid_sdk.gallery.export import to_csv, to_json

        if self.as_json:
            shared.show_json(to_json(matches, understood, self.explain))
        elif self.as_csv:
            sys.stdout.buffer.write(to_csv(matches).encode(errors="backslashreplace"))
        else:
            for match in matches:
                shared.show(f"{match.rank:>3}  {_line(match)}")
                if self.explain:
                    shared.show(textwrap.indent(str(match.explanation), _INDENT))
                for sighting in match.sightings:
                    shared.show(f"{_INDENT}also {_line(sighting)}")


def _line(match: reid_sdk.Match) -> str:
    parts = [
        {True: "likely  ", False: "possible", None: ""}[match.likely],
        f"{match.score:.3f}",
        (match.path or match.id).replace("\n", r"\n"),
        f"camera {match.camera}" if match.camera else "",
        f"{shared.time_text(match.when)} ({match.when_from})" if match.when else "",
        f"at {match.time:.1f} s (seen {match.start:.1f} to {match.end:.1f} s)" if match.time is not None else "",
        f"box {','.join(map(str, match.box))}" if match.box else "",
        f"id {match.id}" if match.path else "",
    ]
    return "  ".join(filter(None, parts))
