"""Writes a new plugin package from the templates."""

import re
from importlib import resources
from pathlib import Path
from string import Template

from reid_sdk.errors import PluginError
from reid_sdk.plugin.catalogue import Catalogue
from reid_sdk.plugin.channel import Channel

_NAME = re.compile(r"[A-Za-z](?:[A-Za-z0-9_-]{0,48}[A-Za-z0-9])?")


def write_plugin(name: str, parent: Path) -> Path:
    if not _NAME.fullmatch(name):
        raise PluginError(f"'{name}' cannot name a channel. Start with a letter, and use letters, digits, _ and -.")
    if any(isinstance(entry.component, Channel) and entry.component.name == name for entry in Catalogue().entries):
        raise PluginError(f"There is already a channel named '{name}'. Choose another name.")
    words = re.split(r"[-_]+", name.lower())
    module = f"reid_sdk_{'_'.join(words)}"
    values = {
        "name": name,
        "module": module,
        "project": module.replace("_", "-"),
        "Class": "".join(map(str.title, words)) + "Channel",
    }
    folder = parent / name
    targets = {
        "pyproject": "pyproject.toml",
        "readme": "README.md",
        "channel": f"{module}.py",
        "test": f"tests/test_{module}.py",
    }
    try:
        folder.mkdir(parents=True)
        (folder / "tests").mkdir()
        for template, target in targets.items():
            text = resources.files("reid_sdk.authoring").joinpath("templates", f"{template}.txt").read_text("utf-8")
            (folder / target).write_text(Template(text).substitute(values), "utf-8")
    except OSError as error:
        raise PluginError(f"Cannot write {folder}: {error.strerror}.") from error
    return folder
