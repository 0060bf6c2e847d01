"""`plugins list`, `plugins new` and `plugins check`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import reid_sdk
from reid_sdk.cli.shared import JsonOption, ProfileOption, show, show_json, tell

app = typer.Typer(no_args_is_help=True, help="List, write and check plugins.")


@app.command("list")
def list_plugins(as_json: JsonOption = False) -> None:
    """Show the installed channels, parsers and detectors, and any plugin that is broken."""
    from reid_sdk.plugin.catalogue import Catalogue
    from reid_sdk.text.channel_words import ours_and_theirs, plugin_phrases

    catalogue = Catalogue()
    channels = [entry.component for entry in catalogue.entries if isinstance(entry.component, reid_sdk.Channel)]
    clashes = [clash for group in ours_and_theirs(channels, catalogue) for clash in plugin_phrases(group)[1]]
    problems = catalogue.problems + clashes
    listing: dict[str, list[dict[str, Any]]] = {"channels": [], "parsers": [], "detectors": []}
    for entry in catalogue.entries:
        words = [word.name for word in getattr(entry.component, "words", ())]
        listing[f"{entry.component.kind}s"].append(
            {"name": entry.component.name, "plugin": entry.plugin, "words": words}
        )
    if as_json:
        show_json(listing | {"problems": problems})
    else:
        for kind, items in listing.items():
            show(kind.capitalize())
            for item in items:
                show(f"  {item['name']:<16}{item['plugin']:<20}{', '.join(item['words'])}".rstrip())
    for problem in problems:
        tell(problem)


@app.command()
def new(name: str, parent: Annotated[Path, typer.Option("--in", help="Where to put its folder.")] = Path()) -> None:
    """Write an installable package with a working channel and its tests."""
    from reid_sdk.authoring.scaffold import write_plugin

    folder = shlex.quote(f"./{path}" if not (path := write_plugin(name, parent)).is_absolute() else str(path))
    show(f"Wrote {path}. Next:\n  pip install -e {folder} pytest\n  pytest {folder}\n  reid-sdk plugins check {name}")
    show(f"  reid-sdk evaluate DATASET --channel {name} --ablate")


@app.command()
def check(name: str, profile: ProfileOption = None) -> None:
    """Test a channel against the contract, and time it. Exits 1 if it fails."""
    from reid_sdk.authoring.contract import inspect_channel

    report = inspect_channel(name, profile or "default")
    show(report)
    if report.failures:
        raise typer.Exit(1)
